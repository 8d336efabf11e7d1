package dev.executors.boot.adapters;

import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** What the adapters have in common. */
final class ForeignPools {

    private ForeignPools() {}

    static PoolState state(ExecutorService executor) {
        if (executor.isTerminated()) {
            return PoolState.TERMINATED;
        }
        return executor.isShutdown() ? PoolState.SHUTDOWN : PoolState.RUNNING;
    }

    /** A queue does not tell its capacity. A task that comes or goes between two reads skews their sum, hence a median. */
    static int capacity(BlockingQueue<?> queue) {
        long[] sums = new long[9];
        Arrays.setAll(sums, i -> (long) queue.remainingCapacity() + queue.size());
        Arrays.sort(sums);
        long capacity = sums[sums.length / 2];
        return capacity > Integer.MAX_VALUE / 2 ? Integer.MAX_VALUE : (int) capacity;
    }

    static PoolSettings.Builder withQueue(int capacity) {
        PoolSettings.Builder settings = PoolSettings.builder();
        return switch (capacity) {
            case 0 -> settings.queueType(QueueType.SYNCHRONOUS);
            case Integer.MAX_VALUE -> settings.queueType(QueueType.UNBOUNDED);
            default -> settings.queueType(QueueType.BOUNDED).queueCapacity(capacity);
        };
    }

    /** The live platform threads whose names pass the test. It takes no stacks, and stops no thread. */
    static List<Thread> threadsNamed(Predicate<String> test) {
        return threads(thread -> test.test(thread.getName()));
    }

    /** Those whose name is the prefix and a number. */
    static List<Thread> threadsNumbered(String prefix) {
        return threadsNamed(Pattern.compile(Pattern.quote(prefix) + "\\d+").asMatchPredicate());
    }

    static List<Thread> threads(Predicate<Thread> test) {
        return allThreads().stream().filter(test).toList();
    }

    static List<Thread> allThreads() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] all = new Thread[2 * root.activeCount() + 16];
        return Arrays.asList(all).subList(0, root.enumerate(all));
    }

    static RefusedSettingsException refusal(Setting setting, int value, String cause, String fix) {
        return new RefusedSettingsException(List.of(Problem.of(setting.key(), value, cause, fix)));
    }

    /** Calls two setters in the order that keeps the core size from passing the max size on the way. */
    static void resize(int core, int max, int presentMax, IntConsumer setCore, IntConsumer setMax) {
        if (max >= presentMax) {
            setMax.accept(max);
            setCore.accept(core);
        } else {
            setCore.accept(core);
            setMax.accept(max);
        }
    }

    /** Follows a path of public getters, by their names. Null if one gives null, or is not there. */
    static @Nullable Object call(@Nullable Object start, String... getters) {
        Object value = start;
        for (String name : getters) {
            Method getter = value == null ? null : ClassUtils.getMethodIfAvailable(value.getClass(), name);
            if (value == null || getter == null) {
                return null;
            }
            getter = ClassUtils.getPubliclyAccessibleMethodIfPossible(getter, value.getClass());
            value = getter.trySetAccessible() ? ReflectionUtils.invokeMethod(getter, value) : null;
        }
        return value;
    }
}
