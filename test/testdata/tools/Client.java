import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.tools.attach.VirtualMachine;
import java.lang.management.*;
import java.util.*;
import javax.management.*;
import javax.management.remote.*;

/** Connects to a process as JConsole does, and dumps its heap to a file. */
public class Client {
    public static void main(String[] args) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(args[0]);
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(vm.startLocalManagementAgent()))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            System.out.println("name " + ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class).getVmName());
            System.out.println("deadlocked " + ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class).findDeadlockedThreads().length);

            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            System.out.println(Arrays.stream(server.getMBeanInfo(commands).getOperations()).map(o -> o.getName()).sorted().toList());
            System.out.println(server.invoke(commands, "threadPrint", new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()}));

            var diagnostic = ManagementFactory.getPlatformMXBean(server, HotSpotDiagnosticMXBean.class);
            diagnostic.setVMOption("HeapDumpGzipLevel", "3");
            System.out.println(diagnostic.getVMOption("HeapDumpGzipLevel"));
            diagnostic.dumpHeap(args[1], true);
            try {
                diagnostic.dumpHeap(args[1], true);
            } catch (java.io.IOException e) {
                System.out.println("again: " + e.getMessage());
            }
        }
    }
}
