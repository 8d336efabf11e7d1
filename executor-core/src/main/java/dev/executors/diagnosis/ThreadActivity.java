package dev.executors.diagnosis;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a worker is doing, according to the thread's state and stack. Its CPU use is a poor guide, because on a busy
 * machine even a computing thread gets little CPU.
 */
enum ThreadActivity {
    COMPUTING("computing", "Look for an endless loop, or an unusually large input, in this code."),
    IO("waiting for I/O", "Check the service or disk that this code calls, and give the call a timeout."),
    LOCK("waiting for a lock", "See what the lock's owner does while it holds it, and move that out of the lock."),
    LOGGING(
            "waiting for the log",
            "Logging holds up the workers. Check where the log goes: a pipe that nobody reads, a full disk or a slow collector. Log less, or through an appender that drops lines."),
    PERMIT(
            "waiting for a permit or a pooled connection",
            "See what holds the permits or connections, and whether there are enough of them."),
    RESULT("waiting for a result", "Find out what this code waits for, and give the wait a limit."),
    SLEEPING("sleeping", RESULT.advice),
    WAITING("waiting", RESULT.advice);

    private static final List<String> IO_CODE = List.of("sun.nio.ch.", "sun.nio.fs.", "java.net.", "java.io.");

    /** The JDK's client does its I/O on other threads, while the caller waits for a future. */
    private static final List<String> HTTP_CLIENT = List.of("jdk.internal.net.http.");

    /** The parts of the logging libraries that write, or that queue for the writer. */
    private static final List<String> LOG_OUTPUT =
            List.of("ch.qos.logback.core.", "org.apache.logging.log4j.core.", "java.util.logging.");

    private static final String HIKARI = "com.zaxxer.hikari.util.ConcurrentBag";

    /** Its tasks hold the permits, while their submitters wait. */
    private static final String ASYNC_THROTTLE = "org.springframework.core.task.SimpleAsyncTaskExecutor";

    private static final List<String> THROTTLES = List.of(
            HIKARI,
            "com.alibaba.druid.pool.DruidDataSource",
            "org.springframework.util.ConcurrencyThrottleSupport",
            "org.apache.commons.pool2.",
            "org.apache.hc.core5.pool.",
            "org.apache.http.pool.",
            "org.apache.tomcat.jdbc.pool.FairBlockingQueue");

    /** Where a thread waits in {@code invokeAny} or a completion service. */
    private static final List<String> BULK_WAITS =
            List.of(EngineNames.BULK_INVOCATION, ExecutorCompletionService.class.getName());

    private static final List<Class<?>> LOCKS =
            List.of(ReentrantLock.class, ReentrantReadWriteLock.class, StampedLock.class);
    private static final List<Class<?>> RESULTS = List.of(CompletableFuture.class, CountDownLatch.class, Phaser.class);

    private static final Pattern INTERRUPTIBLE_IO =
            Pattern.compile("(LockSupport|VirtualThread)\\.park|ChannelImpl\\.");
    private static final Pattern DEAF_WAITS = Pattern.compile(
            "(Uninterruptibly|(CompletableFuture|ForkJoinTask)\\.join|Phaser\\.(arriveAndA|a)waitAdvance)$");

    /** How many frames at the top of a stack are searched for the kind of wait. */
    private static final int TOP_FRAMES = 12;

    /** The same for the log, whose output passes through several streams. */
    private static final int LOG_FRAMES = 24;

    final String description;
    final String advice;

    ThreadActivity(String description, String advice) {
        this.description = description;
        this.advice = advice;
    }

    /**
     * Classifies a thread.
     *
     * @param blocker what it is parked on
     * @param usedNoCpu whether it is known to have used no CPU since it was last seen
     */
    static ThreadActivity of(
            Thread.State state, List<StackTraceElement> stack, @Nullable Object blocker, boolean usedNoCpu) {
        ThreadActivity activity = ofTop(state, stack, blocker, usedNoCpu);
        return activity != COMPUTING && hasFrame(stack, LOG_FRAMES, LOG_OUTPUT) ? LOGGING : activity;
    }

    private static ThreadActivity ofTop(
            Thread.State state, List<StackTraceElement> stack, @Nullable Object blocker, boolean usedNoCpu) {
        if (state == Thread.State.BLOCKED) {
            return LOCK;
        }
        if (state == Thread.State.RUNNABLE && !isWakingUp(stack)) {
            // The JVM calls a thread runnable while it waits in a system call.
            boolean inNative = !stack.isEmpty() && stack.get(0).isNativeMethod();
            return inNative && (usedNoCpu || hasFrame(stack, 1, IO_CODE)) ? IO : COMPUTING;
        }
        if (hasFrame(stack, TOP_FRAMES, THROTTLES) || blockerType(blocker) == Semaphore.class) {
            return PERMIT;
        }
        if (LOCKS.contains(blockerType(blocker))) {
            return LOCK;
        }
        if (hasFrame(stack, TOP_FRAMES, HTTP_CLIENT)) {
            return IO;
        }
        if (blocker instanceof Future || RESULTS.contains(blockerType(blocker)) || inBulkWait(stack)) {
            return RESULT;
        }
        if (stack.stream().limit(TOP_FRAMES).anyMatch(ThreadActivity::isSleep)) {
            return SLEEPING;
        }
        // A virtual thread parks for I/O.
        return hasFrame(stack, TOP_FRAMES, IO_CODE) ? IO : WAITING;
    }

    /** Whether a thread parked on this waits for a future that has no delay. */
    static boolean isFuture(@Nullable Object blocker) {
        return (blocker instanceof Future && !(blocker instanceof Delayed))
                || blockerType(blocker) == CompletableFuture.class;
    }

    /** Whether the thread waits in {@code invokeAny} or a completion service. */
    static boolean inBulkWait(List<StackTraceElement> stack) {
        return hasFrame(stack, TOP_FRAMES, BULK_WAITS);
    }

    /** Whether all threads that wait for one lock or semaphore are parked on this. */
    static boolean isShared(@Nullable Object blocker) {
        return blockerType(blocker) == Semaphore.class || LOCKS.contains(blockerType(blocker));
    }

    /** Whether the thread waits for a kind of connection pool that tells of its loans. */
    static boolean borrows(List<StackTraceElement> stack) {
        return hasFrame(stack, TOP_FRAMES, List.of(HIKARI));
    }

    static boolean isAsyncThrottle(StackTraceElement frame) {
        return frame.getClassName().startsWith(ASYNC_THROTTLE);
    }

    /** Whether the thread is in a native call that may wait for a class to be initialized. */
    static boolean loadsClass(List<StackTraceElement> stack) {
        return hasFrame(stack, 1, List.of("java.lang.Class", "jdk.internal.misc.Unsafe"));
    }

    /** Whether workers compete for a lock, a permit or the log here. More workers would then only wait longer. */
    boolean isContention() {
        return this == LOCK || this == PERMIT || this == LOGGING;
    }

    /** Whether an interrupt would end its wait. I/O does end where it parks the thread, as on a virtual one, and on a channel. */
    boolean endsOnInterrupt(List<StackTraceElement> stack) {
        Stream<String> calls =
                stack.stream().takeWhile(call -> !Frames.isTaskCode(call)).map(Frames::method);
        return switch (this) {
            case COMPUTING, LOGGING -> false;
            case IO -> calls.anyMatch(INTERRUPTIBLE_IO.asPredicate());
            case LOCK -> calls.anyMatch(call -> call.matches(".*(Interruptibly|\\.tryLock)"));
            default -> calls.noneMatch(DEAF_WAITS.asPredicate());
        };
    }

    private static Class<?> blockerType(@Nullable Object blocker) {
        return blocker == null ? Void.class : blocker.getClass().getNestHost();
    }

    /** A thread is runnable on its way into and out of a sleep, and on a busy machine that can take a while. */
    private static boolean isWakingUp(List<StackTraceElement> stack) {
        return stack.stream()
                .limit(1)
                .anyMatch(top -> isSleep(top)
                        || (top.isNativeMethod() && top.getMethodName().matches("park|wait0?")));
    }

    private static boolean isSleep(StackTraceElement frame) {
        return frame.getClassName().equals("java.lang.Thread")
                && frame.getMethodName().startsWith("sleep");
    }

    private static boolean hasFrame(List<StackTraceElement> stack, int depth, List<String> prefixes) {
        return stack.stream().limit(depth).anyMatch(frame -> Frames.startsWithAny(frame.getClassName(), prefixes));
    }
}
