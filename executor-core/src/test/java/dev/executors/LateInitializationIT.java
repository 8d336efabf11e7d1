package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A class gets one try to initialize. That must not be left to a moment at which the heap or a stack may be full. */
@Timeout(120)
class LateInitializationIT {
    /** The JVM writes "(no method)" straight after the name of a class that has no initializer. */
    private static final Pattern INITIALIZER = Pattern.compile("Initializing '([^']+)' \\(0x");

    @Test
    void neitherAWaitForALockNorAReadingRunsAnInitializer() throws Exception {
        String log = new ChildJvm("-Xlog:class+init=info").run(FirstUse.class);
        List<String> classes = INITIALIZER
                .matcher(log)
                .results()
                .map(match -> match.group(1).replace('/', '.'))
                .toList();

        assertThat(classes.subList(classes.indexOf(Built.class.getName()), classes.size()))
                .filteredOn(name -> name.startsWith("dev.executors.internal.record.")
                        || name.startsWith("dev.executors.internal.Jvm")
                        || name.equals("dev.executors.Cores")
                        || name.endsWith("FindSink$OfLong")
                        || name.endsWith(".LockSupport"))
                .isEmpty();
    }

    /** Marks the place in the log at which the pool and its recorder exist. */
    static final class Built {
        static final Object MARK = new Object();

        private Built() {}
    }

    static final class FirstUse {
        private FirstUse() {}

        public static void main(String[] args) throws Exception {
            PoolSettings settings =
                    PoolSettings.builder().growth(Growth.QUEUE_FIRST).build();
            try (ManagedPool pool =
                    ManagedPool.builder("first").settings(settings).build()) {
                PoolRecorder recorder = PoolRecorder.of(pool);
                Object unused = Built.MARK;
                pool.submit(() -> {}).get();
                while (recorder.timeline().isEmpty()) {
                    Parker.sleepBriefly();
                }
                SizingAdvisor.of(recorder).advice();
            }
        }
    }
}
