package dev.executors;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A caller recurses until its stack overflows, and calls the pool at every depth near the end. So each call inside the
 * engine gets to be the one that overflows. It runs in a JVM of its own, with and without the compilers.
 */
@Timeout(180)
class StackOverflowTest {
    @ParameterizedTest
    @ValueSource(strings = {"-Xint", "-Xmixed", "-XX:-TieredCompilation"})
    void thePoolGoesOnAndRunsEveryTaskThatItAccepted(String mode) throws Exception {
        String output = new ChildJvm(mode, "-XX:+UseSerialGC", "-XX:MaxJavaStackTraceDepth=12")
                .within(Duration.ofMinutes(3))
                .run(DeepCaller.class);

        assertThat(output.lines())
                .containsExactly(
                        DeepCaller.WAYS.stream().map(way -> way + ": survived").toArray(String[]::new));
    }

    static final class DeepCaller {
        static final List<String> WAYS = List.of(
                "first timer",
                "execute",
                "submit",
                "new threads",
                "keys",
                "priorities",
                "groups",
                "limits",
                "timeouts",
                "cancel",
                "schedule",
                "stats");

        private static final int ROUNDS = Integer.getInteger("rounds", 5);
        private static final int CALLS_TO_SUCCEED = 30;

        private final LongAdder ran = new LongAdder();
        private final Runnable task = ran::increment;
        private final ManagedExecutor executor;
        private final Runnable call;

        private int succeeded;
        private int overflowed;
        private int stopAt;

        private DeepCaller(String way) {
            PoolSettings.Builder settings = PoolSettings.builder().coreSize(2).daemon(true);
            if (way.equals("first timer")) {
                ManagedScheduler.builder("warm-up")
                        .settings(settings.build())
                        .build()
                        .schedule(() -> {}, 0, SECONDS);
                ManagedScheduler scheduler = ManagedScheduler.builder(way)
                        .settings(settings.prestart(true).build())
                        .build();
                executor = scheduler;
                call = () -> scheduler.schedule(task, 50, MILLISECONDS);
                return;
            } else if (way.equals("schedule")) {
                ManagedScheduler scheduler =
                        ManagedScheduler.builder(way).settings(settings.build()).build();
                executor = scheduler;
                call = () -> {
                    Future<?> timeout = scheduler.schedule(() -> {}, 1, TimeUnit.HOURS);
                    scheduler.schedule(task, succeeded % 3, MILLISECONDS);
                    timeout.cancel(false);
                };
                return;
            }
            settings.queueType(QueueType.PRIORITY).queueCapacity(1_000_000);
            if (way.equals("new threads")) {
                settings.coreSize(0).maxSize(4).growth(Growth.THREADS_FIRST).keepAlive(Duration.ZERO);
            } else if (way.equals("groups")) {
                settings.queueType(QueueType.FAIR);
            } else if (way.equals("limits")) {
                settings.task("export", Setting.MAX_RUNNING, 1);
            } else if (way.equals("timeouts")) {
                settings.queueTimeout(Duration.ofHours(1)).runTimeout(Duration.ofHours(1));
            }
            ManagedPool pool =
                    ManagedPool.builder(way).settings(settings.build()).build();
            executor = pool;
            call = switch (way) {
                case "submit" -> () -> pool.submit(task);
                case "keys" -> () -> pool.forKey(succeeded % 3).execute(task);
                case "priorities" -> () -> pool.withPriority(succeeded % 5 - 2).execute(task);
                case "groups" -> () -> pool.forGroup(succeeded % 3).execute(task);
                case "limits" -> () -> pool.named("export").execute(task);
                case "cancel" ->
                    () -> {
                        pool.submit(() -> {}).cancel(false);
                        pool.execute(task);
                    };
                case "stats" ->
                    () -> {
                        pool.stats();
                        pool.execute(task);
                    };
                default -> () -> pool.execute(task);
            };
        }

        public static void main(String[] args) throws Exception {
            Logger.getLogger("").setLevel(Level.OFF);
            for (String way : WAYS) {
                FutureTask<String> trial = new FutureTask<>(new DeepCaller(way)::trial);
                // Each overflow walks the whole stack, so a small one makes the test quick.
                Thread thread = new Thread(null, trial, way, 160 * 1024);
                thread.setDaemon(true);
                thread.start();
                System.out.println(way + ": " + trial.get(30, SECONDS));
            }
        }

        private String trial() throws Exception {
            for (int round = 0; round < ROUNDS; round++) {
                // Later rounds meet more and more compiled code. The JVM gives up on a lambda whose linking overflows,
                // so
                // only the timer, which is linked ahead, meets the end of the stack at its first use.
                for (int i = 0; i < round * 1000 + (executor.name().equals("first timer") ? 0 : 100); i++) {
                    call.run();
                    succeeded++;
                }
                stopAt = succeeded + CALLS_TO_SUCCEED;
                recurse();
            }
            executor.submit(() -> {}).get();
            while (executor.stats().delayedCount() > 0 && ran.sum() < succeeded) {
                Parker.sleepBriefly();
            }
            executor.close();
            PoolStats stats = executor.stats();
            boolean addsUp = stats.taskCount() == stats.completedTaskCount() + stats.droppedTaskCount();
            return overflowed > 0 && ran.sum() >= succeeded && addsUp
                    ? "survived"
                    : ran + " ran of " + succeeded + ", " + overflowed + " overflowed, " + stats;
        }

        @SuppressWarnings("InfiniteRecursion")
        private void recurse() {
            try {
                recurse();
            } catch (StackOverflowError end) {
                // The calls begin here, and each gets one frame more than the last.
            }
            if (succeeded < stopAt) {
                try {
                    call.run();
                    succeeded++;
                } catch (VirtualMachineError | BootstrapMethodError | RejectedExecutionException e) {
                    // The JDK wraps an overflow that strikes while it links a lambda.
                    overflowed++;
                }
            }
        }
    }
}
