package attach

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kopi-jvm/kopi/internal/class/load"
	"github.com/kopi-jvm/kopi/internal/lang"
	"github.com/kopi-jvm/kopi/internal/native/management"
	"github.com/kopi-jvm/kopi/internal/thread"
)

// agentParameters are the JMX agent's properties, without their prefix.
func agentParameters() (all parameters) {
	for name := range strings.FieldsSeq(`config.file jmxremote.host jmxremote.port jmxremote.rmi.port jmxremote.local.port
		jmxremote.ssl jmxremote.registry.ssl jmxremote.authenticate jmxremote.password.file jmxremote.login.config
		jmxremote.access.file jmxremote.ssl.enabled.cipher.suites jmxremote.ssl.enabled.protocols jmxremote.ssl.need.client.auth
		jmxremote.ssl.config.file jmxremote.autodiscovery jdp.port jdp.address jdp.source_addr jdp.ttl jdp.pause jdp.name`) {
		all = append(all, management.Parameter{Name: name, Help: "Sets " + agentPrefix + name + ".", Type: text})
	}
	return all
}

const agentPrefix = "com.sun.management."

// callAgent calls a static method of the JDK's JMX agent, whose module the program may not have resolved.
func callAgent(t *thread.Thread, method, descriptor string, arguments ...thread.Value) (thread.Value, error) {
	module, err := lang.NewString(t, "jdk.management.agent")
	if err == nil {
		_, err = load.CallStatic(t, "jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", thread.Object(module))
	}
	if err != nil {
		return thread.Void, err
	}
	return load.CallStatic(t, "jdk/internal/agent/Agent", method, descriptor, arguments...)
}

func callsAgent(method string) func(*thread.Thread, values) ([]byte, error) {
	return func(t *thread.Thread, _ values) ([]byte, error) {
		_, err := callAgent(t, method, "()V")
		return nil, err
	}
}

func startRemoteAgent(t *thread.Thread, v values) ([]byte, error) {
	var properties []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		properties = append(properties, agentPrefix+name+"="+v[name])
	}
	list, err := lang.NewString(t, strings.Join(properties, ","))
	if err == nil {
		_, err = callAgent(t, "startRemoteManagementAgent", "(Ljava/lang/String;)V", thread.Object(list))
	}
	return nil, err
}

func agentStatus(t *thread.Thread, _ values) ([]byte, error) {
	status, err := callAgent(t, "getManagementAgentStatus", "()Ljava/lang/String;")
	if err != nil {
		return nil, err
	}
	return fmt.Appendln(nil, lang.GoString(status.Handle().Ref())), nil
}
