package dev.executors.boot.adapters;

import dev.executors.boot.internal.task.TaskNames;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.observe.WorkInFlight;
import dev.executors.internal.observe.WorkInFlight.Piece;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.support.ScheduledTaskObservationContext;

/** Notes each run of a {@code @Scheduled} method, under the method's name, in the scheduler whose thread runs it. */
final class ScheduledRuns implements ObservationHandler<ScheduledTaskObservationContext> {
    /** By scheduler, from when it is created, since a job's first run may begin before the adoption. */
    private static final Map<Object, WorkInFlight> WORK = Collections.synchronizedMap(new WeakHashMap<>());

    static WorkInFlight on(Object scheduler) {
        return WORK.computeIfAbsent(scheduler, first -> new WorkInFlight(WorkInFlight.Kind.SOME_TASKS));
    }

    /** For a scheduler that takes the place of another. */
    static void continueOn(Object scheduler, WorkInFlight work) {
        WORK.put(scheduler, work);
    }

    /** For a service with no registry of observations. Boot's takes the place of this one, and has such a handler too. */
    static void observe(ScheduledTaskRegistrar registrar) {
        ObservationRegistry registry = new Unseen();
        registry.observationConfig().observationHandler(new ScheduledRuns());
        registrar.setObservationRegistry(registry);
    }

    /** Micrometer's registries share the thread's current observation. This one has none, so the application sees no change. */
    private static final class Unseen implements ObservationRegistry {
        private final ObservationConfig config = new ObservationConfig();

        @Override
        public ObservationConfig observationConfig() {
            return config;
        }

        @Override
        public @Nullable Observation getCurrentObservation() {
            return null;
        }

        @Override
        public Observation.@Nullable Scope getCurrentObservationScope() {
            return null;
        }

        @Override
        public void setCurrentObservationScope(Observation.@Nullable Scope scope) {}
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof ScheduledTaskObservationContext;
    }

    @Override
    public void onStart(ScheduledTaskObservationContext run) {
        // One of our own schedulers has named the run already.
        if (Hooks.get().currentWork() != null || isReactive(run.getMethod())) {
            return;
        }
        List<Object> schedulers = List.of(WORK.keySet().toArray());
        // A thread's name is weaker evidence than its factory's note. In doubt, the run has no name.
        List<Object> owners =
                schedulers.stream().filter(ScheduledRuns::madeThisThread).toList();
        if (owners.isEmpty()) {
            owners = schedulers.stream().filter(ScheduledRuns::namedThisThread).toList();
        }
        if (owners.size() == 1) {
            run.put(Piece.class, on(owners.get(0)).begin(TaskNames.ofMethod(run.getTargetClass(), run.getMethod())));
        }
    }

    /** Such a method's work goes on after it has left the thread. One with a parameter is a suspending function of Kotlin. */
    private static boolean isReactive(Method method) {
        return method.getParameterCount() > 0
                || (method.getReturnType() != void.class
                        && ReactiveAdapterRegistry.getSharedInstance().getAdapter(method.getReturnType()) != null);
    }

    private static boolean madeThisThread(Object scheduler) {
        return scheduler instanceof ScheduledThreadPoolExecutor pool
                && JdkPoolThreads.of(pool).contains(Thread.currentThread());
    }

    /** Virtual threads bypass the factory. */
    private static boolean namedThisThread(Object scheduler) {
        return scheduler instanceof SimpleAsyncTaskScheduler simple
                && simple.isActive()
                && Thread.currentThread().getName().replaceFirst("\\d+$", "").endsWith(simple.getThreadNamePrefix());
    }

    @Override
    public void onStop(ScheduledTaskObservationContext run) {
        Piece piece = run.get(Piece.class);
        Throwable failure = run.getError();
        if (piece != null && failure != null) {
            piece.fail(failure);
        } else if (piece != null) {
            piece.end(false);
        }
    }
}
