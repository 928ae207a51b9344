import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on loopback. Each line of input deploys or removes a copy of the application, and gets a line of figures. */
public class Server {
    public static void main(String[] args) throws Exception {
        Logger.getLogger("").setLevel(Level.WARNING);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("base");
        tomcat.setPort(0);
        Connector connector = tomcat.getConnector();
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("compression", "on");
        connector.setProperty("connectionTimeout", "-1");
        connector.setAsyncTimeout(0);
        tomcat.getHost();
        tomcat.start();
        System.out.println(connector.getLocalPort());
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (words[0].equals("deploy")) {
                Context context = tomcat.addWebapp(words[1], args[0]);
                if (!context.getState().isAvailable()) throw new IllegalStateException(line);
            } else {
                tomcat.getHost().removeChild(tomcat.getHost().findChild(words[1]));
            }
            System.out.println(used("Metaspace") + " " + used("Code") + " "
                    + ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getCommitted() + " "
                    + ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
        }
        tomcat.stop();
        tomcat.destroy();
    }

    static long used(String pools) {
        long bytes = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().startsWith(pools)) bytes += pool.getUsage().getUsed();
        }
        return bytes;
    }
}
