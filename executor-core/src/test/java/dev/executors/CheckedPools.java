package dev.executors;

import static dev.executors.Eventually.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.internal.Log;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Ends a test's pools in an orderly way, and then fails the test unless their accounts add up and no thread is left. It
 * also keeps what the pools log off the console, for the test to read.
 */
final class CheckedPools implements BeforeEachCallback, AfterEachCallback {
    private final List<ExecutorService> executors = new ArrayList<>();
    private final List<Gate> gates = new ArrayList<>();
    private final List<LogRecord> log = Collections.synchronizedList(new ArrayList<>());
    private final Logger logger = Logger.getLogger("dev.executors");
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord line) {
            log.add(line);
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    private Set<Thread> threadsBefore;
    private boolean loggedToConsole;

    <E extends ExecutorService> E track(E executor) {
        executors.add(executor);
        return executor;
    }

    Gate track(Gate gate) {
        gates.add(gate);
        return gate;
    }

    List<LogRecord> log() {
        Log.flush(Duration.ofSeconds(20));
        return List.copyOf(log);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        Log.flush(Duration.ofSeconds(20));
        threadsBefore = liveThreads();
        loggedToConsole = logger.getUseParentHandlers();
        logger.setUseParentHandlers(false);
        logger.addHandler(handler);
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        try {
            gates.forEach(Gate::open);
            for (ExecutorService executor : executors) {
                drain(executor);
            }
            assertThat(log())
                    .filteredOn(line -> line.getThrown() instanceof AssertionError error && isEngines(error))
                    .extracting(LogRecord::getThrown)
                    .as("failed assertions of the engine")
                    .isEmpty();
            eventually(() -> assertThat(liveThreads())
                    .as("threads left behind")
                    .filteredOn(thread -> !threadsBefore.contains(thread) && isOurs(thread))
                    .isEmpty());
        } finally {
            executors.forEach(ExecutorService::shutdownNow);
            logger.removeHandler(handler);
            logger.setUseParentHandlers(loggedToConsole);
        }
    }

    /** Tests throw assertion errors of their own from tasks and listeners. */
    private static boolean isEngines(AssertionError error) {
        String thrower = error.getStackTrace()[0].getClassName();
        return thrower.startsWith("dev.executors.") && !thrower.contains("Test") && !thrower.contains("Contract");
    }

    private static void drain(ExecutorService executor) throws InterruptedException {
        if (executor instanceof ManagedExecutor managed) {
            assertAccountsAddUp(managed.stats());
        }
        executor.shutdown();
        if (executor instanceof ManagedScheduler scheduler) {
            scheduler.cancelDelayed();
        }
        assertThat(executor.awaitTermination(20, SECONDS))
                .as("%s terminates", executor)
                .isTrue();
        if (executor instanceof ManagedExecutor managed) {
            PoolStats stats = managed.stats();
            assertAccountsAddUp(stats);
            assertThat(List.of(stats.poolSize(), stats.activeCount(), stats.queueSize()))
                    .as("%s", stats)
                    .containsOnly(0);
        }
        if (executor instanceof ManagedPool pool) {
            assertThat(pool.keyQueues.size()).as("keys still held").isZero();
        }
    }

    static void assertAccountsAddUp(PoolStats stats) {
        assertThat(stats.completedTaskCount() + stats.droppedTaskCount() + stats.queueSize() + stats.activeCount())
                .as("%s", stats)
                .isEqualTo(stats.taskCount());
        assertThat(stats.failedTaskCount()).isBetween(0L, stats.completedTaskCount());
        assertThat(stats.poolSize()).isBetween(0, stats.largestPoolSize());
    }

    /** The JDK starts daemons of its own at any time, and JUnit a watcher of timeouts. */
    private boolean isOurs(Thread thread) {
        return (!thread.isDaemon() && !thread.getName().startsWith("junit-"))
                || executors.stream()
                        .anyMatch(each -> each instanceof ManagedExecutor pool
                                && thread.getName().contains(pool.name()));
    }

    private static Set<Thread> liveThreads() {
        return Thread.getAllStackTraces().keySet();
    }
}
