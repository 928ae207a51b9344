import jakarta.servlet.AsyncContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What is redeployed. It has hot loops, lambdas, a proxy and static data, so each copy leaves the VM much to free. */
@WebServlet(urlPatterns = "/do/*", asyncSupported = true)
public class Application extends HttpServlet {
    public interface Prices {
        int of(int item);
    }

    record Line(int item, int price) {}

    static final Map<Integer, Line> LINES = new TreeMap<>();
    static final Prices PRICES = (Prices) Proxy.newProxyInstance(Application.class.getClassLoader(),
            new Class<?>[] {Prices.class}, (proxy, method, arguments) -> LINES.get(arguments[0]).price());
    static String owner;

    static {
        for (int i = 0; i < 5000; i++) LINES.put(i, new Line(i, i * 37 % 1009));
    }

    @Override
    public void init() {
        if (owner != null) throw new IllegalStateException("this class already serves " + owner);
        owner = getServletContext().getContextPath();
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("text/plain");
        int n = Integer.parseInt(request.getParameter("n"));
        PrintWriter out = response.getWriter();
        out.print(owner + " ");
        switch (request.getPathInfo()) {
            case "/sum" -> out.print(IntStream.range(0, n).map(PRICES::of).sum());
            case "/cart" -> {
                HttpSession session = request.getSession();
                int total = Objects.requireNonNullElse((Integer) session.getAttribute("total"), 0) + n;
                session.setAttribute("total", total);
                out.print(total);
            }
            case "/list" -> {
                AsyncContext async = request.startAsync();
                async.start(() -> {
                    out.print(LINES.values().stream().limit(n).map(Line::toString).collect(Collectors.joining()));
                    async.complete();
                });
            }
            default -> {
                try {
                    out.print(PRICES.of(-1 - n));
                } catch (NullPointerException e) {
                    out.print("no item " + (-1 - n));
                }
            }
        }
    }
}
