package dev.executors.internal.task;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ScheduledFuture;

/**
 * What a task's class says about who waits for it. It is worked out once for each class, which may load others, so it is
 * never asked under the pool's lock.
 */
public enum TaskKind {
    /** Nobody is known to wait for it. */
    PLAIN,
    /** A library's wrapper around another task. */
    WRAPPER,
    /** The application's, and it holds other tasks. */
    HOLDER,
    /** It is the very future that its caller holds. */
    FUTURE,
    /** A future inside a {@link #HOLDER}. To drop the holder could leave it open, and to end it could hurt other holders. */
    HELD_FUTURE,
    /** It begins a chain of {@link CompletableFuture}s, and its future can be found on this JDK. */
    FIRST_STAGE,
    /** Any other task of a {@link CompletableFuture}. It may have to finish or clean up work that has been done. */
    LATER_STAGE,
    /** A completion service's, which hides the future that its caller holds. */
    COMPLETION_SERVICE,
    /** It schedules its own next run, as Spring's cron tasks do. As a future, it stands for all its runs. */
    SELF_RESCHEDULING,
    /** A library's, whose caller waits to be called back. */
    CALLBACK,
    /** Somebody may wait for it whom the pool cannot reach: its fields are closed, or it is in a field that can change. */
    HIDDEN;

    private static final List<String> CALLBACK_LIBRARIES = List.of(
            "reactor.",
            "org.springframework.batch.",
            "org.springframework.web.servlet.mvc.method.annotation.ReactiveTypeHandler");

    private static final TaskKind[] KINDS = values();

    /** A value of our own type would keep our class loader alive from a class of the JDK. */
    @SuppressWarnings("EnumOrdinal")
    private static final ClassValue<Integer> ORDINALS = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
            return classify(type).ordinal();
        }
    };

    public static TaskKind of(Object task) {
        return KINDS[ORDINALS.get(task.getClass())];
    }

    /** The kind of a layer within a task. The tasks that the JDK makes go to one executor alone, so nobody shares those. */
    static TaskKind of(Object layer, Wrappers.Link link) {
        TaskKind kind = of(layer);
        if (link == Wrappers.Link.LOOSE && kind.isAwaited()) {
            return HIDDEN;
        }
        return link == Wrappers.Link.HELD && kind == FUTURE ? HELD_FUTURE : kind;
    }

    private static TaskKind classify(Class<?> type) {
        if (!Future.class.isAssignableFrom(type)) {
            if (CALLBACK_LIBRARIES.stream().anyMatch(type.getName()::startsWith)) {
                return CALLBACK;
            } else if (Wrappers.isClosed(type)) {
                return HIDDEN;
            }
            return !Wrappers.isWrapper(type) ? PLAIN : Wrappers.isOfALibrary(type) ? WRAPPER : HOLDER;
        }
        boolean ofTheJdk = type.getClassLoader() == null;
        if (ofTheJdk && AsynchronousCompletionTask.class.isAssignableFrom(type)) {
            return type.getSuperclass() == ForkJoinTask.class && AsyncTasks.showFutures() ? FIRST_STAGE : LATER_STAGE;
        } else if (ofTheJdk && type.getNestHost() == ExecutorCompletionService.class) {
            return COMPLETION_SERVICE;
        }
        boolean series = ScheduledFuture.class.isAssignableFrom(type) && !RunnableFuture.class.isAssignableFrom(type);
        return series ? SELF_RESCHEDULING : FUTURE;
    }

    public boolean isAwaited() {
        return this != PLAIN && this != WRAPPER && this != HOLDER;
    }

    public boolean isFuture() {
        return isAwaited() && this != CALLBACK && this != HIDDEN;
    }

    public boolean isStage() {
        return this == FIRST_STAGE || this == LATER_STAGE;
    }

    /** Whether it is never discarded, evicted or expired. */
    public boolean mustRun() {
        return this == LATER_STAGE
                || this == COMPLETION_SERVICE
                || this == CALLBACK
                || this == HELD_FUTURE
                || this == HIDDEN;
    }
}
