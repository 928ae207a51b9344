import com.sun.tools.attach.*;
import java.io.IOException;
import sun.tools.attach.HotSpotVirtualMachine;

public class Tool {
    public static void main(String[] args) throws Exception {
        var vm = (HotSpotVirtualMachine) VirtualMachine.attach(args.length > 1 ? args[1] : "" + ProcessHandle.current().pid());
        System.out.println(vm.getAgentProperties().getProperty("sun.java.command").split(" ")[0]);
        try { vm.loadAgent("absent.jar"); } catch (AgentLoadException e) { System.out.println(e); }
        try { vm.loadAgent(args[0], "fail"); } catch (AgentInitializationException e) { System.out.println(e); }
        try { vm.loadAgentLibrary("absent"); } catch (AgentLoadException e) { System.out.println(e.getClass()); }
        try { vm.executeCommand("nonsense"); } catch (IOException e) { System.out.println(e); }
        vm.loadAgent(args[0], "a=b");
        System.out.println(vm.getSystemProperties().getProperty("visited"));
        String dump = String.join("\n", read(vm.remoteDataDump("-l")).toList()).replaceAll("0x\\p{XDigit}+", "ADDRESS");
        for (String thread : dump.split("\n\n")) {
            if (!thread.matches("(?s)\"case \\w+\" #.*")) continue;
            System.out.println(thread.lines().findFirst().get().replaceAll(" #\\d+.* (daemon prio=5).* nid=\\w+ (.*?) *\\[ADDRESS]", " $1 $2"));
            thread.lines().filter(line -> line.matches("\\s+(java.lang.Thread.State|- |at Host.[fsw]).*")).forEach(System.out::println);
        }
        dump.lines().filter(line -> line.matches("Found .*|.*Class initialization.*|\\s+which is held .*|\\s+- <ADDRESS>.*")).sorted().forEach(System.out::println);
        read(vm.heapHisto("-live")).filter(line -> line.endsWith(" Host")).forEach(line -> System.out.println("hosts: " + line.trim().split(" +")[1]));
        read(vm.executeJCmd("VM.command_line")).filter(line -> line.matches("java_command: Host|Launcher.*")).forEach(System.out::println);
        System.out.println(read(vm.executeJCmd("GC.run")).count() + " " + read(vm.executeJCmd("VM.uptime")).allMatch(line -> line.matches("[0-9.]+ s")));
        System.out.println(read(vm.executeJCmd("help")).anyMatch("Thread.print"::equals));
        System.out.println(read(vm.executeJCmd("Thread.print -l")).anyMatch(line -> line.contains("Locked ownable")));
        vm.detach();
    }

    static java.util.stream.Stream<String> read(java.io.InputStream in) throws IOException {
        var bytes = new java.io.ByteArrayOutputStream();
        in.transferTo(bytes); // readAllBytes stops early in JDK 17
        return bytes.toString().lines();
    }
}
