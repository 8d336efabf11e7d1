package dev.executors.closed;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ManagedPool;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.internal.Jvm;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The core as a named module, alone or with the modules that it can do without. */
class ModulePathIT {

    @ParameterizedTest
    @CsvSource({"dev.executors, false", "'dev.executors,jdk.management', true"})
    void aPoolRunsAndIsDiagnosedAndItsInsideIsClosed(String modules, boolean knowsCpu, @TempDir Path folder)
            throws Exception {
        Path log = folder.resolve("log");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--module-path=" + placeOf(ManagedPool.class),
                        "--limit-modules=" + modules,
                        "--add-modules=" + modules,
                        "--add-exports=dev.executors/dev.executors.internal=ALL-UNNAMED",
                        "--class-path=" + placeOf(Program.class),
                        Program.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, MINUTES)).isTrue();
            assertThat(Files.readAllLines(log))
                    .containsExactly("Result 42", "Verdict HEALTHY", "Hooks exported false", "CPU known " + knowsCpu);
            assertThat(process.exitValue()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }

    private static Path placeOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    static final class Program {
        public static void main(String[] arguments) throws Exception {
            try (ManagedPool pool = ManagedPool.builder("orders").build();
                    Diagnoser diagnoser = Diagnoser.watch(pool)) {
                System.out.println("Result " + pool.submit(() -> 42).get());
                while (pool.stats().activeCount() > 0) {
                    Thread.onSpinWait();
                }
                System.out.println("Verdict " + diagnoser.diagnose().verdict());
                System.out.println(
                        "Hooks exported " + ManagedPool.class.getModule().isExported("dev.executors.internal.hooks"));
                System.out.println("CPU known " + (Jvm.cpuNanos(Thread.currentThread()) > 0));
            }
        }
    }
}
