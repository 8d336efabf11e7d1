package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.internal.Jvm;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** The core needs no module but {@code java.base}. */
class SmallImageIT {

    @Test
    void aPoolIsRecordedAndDiagnosed() throws Exception {
        assertThat(new ChildJvm("--limit-modules=java.base").run(Program.class))
                .contains("Held at dev.executors.SmallImageIT$Program.", "Thread's CPU -1", "Process's CPU known true")
                .doesNotContain("NoClassDefFoundError");
    }

    static final class Program {
        public static void main(String[] arguments) throws InterruptedException {
            Semaphore gate = new Semaphore(0);
            CountDownLatch running = new CountDownLatch(1);
            try (ManagedPool pool = ManagedPool.builder("orders")
                            .settings(PoolSettings.fixed(1))
                            .build();
                    Diagnoser diagnoser = Diagnoser.watch(pool)) {
                for (int i = 0; i < 5; i++) {
                    pool.execute(() -> {
                        running.countDown();
                        gate.acquireUninterruptibly();
                    });
                }
                running.await();
                try {
                    Diagnosis diagnosis = diagnoser.diagnose();
                    diagnosis
                            .stacks()
                            .forEach(group -> group.stack().forEach(frame -> System.out.println("Held at " + frame)));
                    System.out.println("Thread's CPU " + Jvm.cpuNanos(Thread.currentThread()));
                    System.out.println("Process's CPU known " + (Jvm.processCpuNanos() > 0));
                } finally {
                    gate.release(5);
                }
            }
        }
    }
}
