package dev.executors.boot.internal.incident;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Names this instance as its operator knows it, such as {@code shop@shop-7d9f-x2k:8080}. The JDK's way to the host's name asks the DNS. */
final class InstanceName {
    private InstanceName() {}

    static String of(Environment environment) {
        // The port tells apart the instances on one host.
        String port = environment.getProperty("local.server.port");
        return environment.getProperty("spring.application.name", "application") + "@" + host(environment)
                + (port == null ? "" : ":" + port);
    }

    private static String host(Environment environment) {
        String name = environment.getProperty("HOSTNAME", environment.getProperty("COMPUTERNAME", ""));
        try {
            return StringUtils.hasText(name)
                    ? name
                    : Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException notLinux) {
            return "pid-" + ProcessHandle.current().pid();
        }
    }
}
