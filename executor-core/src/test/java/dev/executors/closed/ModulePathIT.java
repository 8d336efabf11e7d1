package dev.executors.closed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ChildJvm;
import dev.executors.ManagedPool;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.internal.Jvm;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The core as a named module, alone or with the modules that it can do without. */
class ModulePathIT {

    @ParameterizedTest
    @CsvSource({"dev.executors, false", "'dev.executors,jdk.management', true"})
    void aPoolRunsAndIsDiagnosedAndItsInsideIsClosed(String modules, boolean knowsCpu) throws Exception {
        ChildJvm jvm = new ChildJvm(
                "--module-path=" + placeOf(ManagedPool.class),
                "--limit-modules=" + modules,
                "--add-modules=" + modules,
                "--add-exports=dev.executors/dev.executors.internal=ALL-UNNAMED",
                "--class-path=" + placeOf(Program.class));

        assertThat(jvm.run(Program.class).lines())
                .containsExactly("Result 42", "Verdict HEALTHY", "Hooks exported false", "CPU known " + knowsCpu);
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
