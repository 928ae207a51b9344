// Libraries define and commit flight recorder events whether or not anything records them.
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;

public class FlightEvents {
    static class Request extends Event { String path; }

    public static void main(String[] args) {
        FlightRecorder.isAvailable();
        FlightRecorder.register(Request.class);
        FlightRecorder.addPeriodicEvent(Request.class, () -> System.out.println("polled"));
        Request request = new Request();
        request.begin();
        request.path = "/";
        request.end();
        System.out.println(request.isEnabled() + " " + request.shouldCommit() + " " + FlightRecorder.isInitialized());
        request.commit();
    }
}
