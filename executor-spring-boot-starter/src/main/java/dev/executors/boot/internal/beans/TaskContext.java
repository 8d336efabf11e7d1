package dev.executors.boot.internal.beans;

import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.Traced;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.ClassUtils;

/** The context that follows a task by default: the trace, the MDC and what an agent would carry, but not the user. */
final class TaskContext implements TaskDecorator {
    private final boolean hasSecurity;
    private final boolean hasOpenTelemetry = OpenTelemetryTrace.isPresent();

    // Each is null if its library is absent. A list of decorators would cost a task more than the checks do.
    private final @Nullable MicrometerTrace micrometer;
    private final @Nullable Mdc mdc;
    private final @Nullable TransmittableValues transmittable;

    TaskContext(@Nullable ClassLoader classes) {
        hasSecurity = ClassUtils.isPresent("org.springframework.security.core.context.SecurityContextHolder", classes);
        boolean hasMicrometer = ClassUtils.isPresent("io.micrometer.context.ContextSnapshotFactory", classes);
        micrometer = hasMicrometer ? new MicrometerTrace() : null;
        mdc = ClassUtils.isPresent("org.slf4j.MDC", classes) ? new Mdc() : null;
        transmittable = TransmittableValues.find(classes);
    }

    /** The MDC is outside the trace, since opening a trace's scope writes to it. */
    @Override
    public Runnable decorate(Runnable task) {
        Runnable traced = micrometer == null ? task : micrometer.wrap(task);
        traced = hasOpenTelemetry ? OpenTelemetryTrace.wrap(traced) : traced;
        traced = mdc == null ? traced : mdc.wrap(traced);
        return transmittable == null ? traced : transmittable.wrap(traced);
    }

    Optional<PoolListener> transmittableValues() {
        return Optional.ofNullable(transmittable);
    }

    /** One for each pool. Empty without Spring Security. */
    Optional<ThreadUser> newThreadUser() {
        return hasSecurity ? Optional.of(new ThreadUser()) : Optional.empty();
    }

    /** Clears what a task leaves of the trace and the MDC. */
    PoolListener cleaner() {
        return new PoolListener() {
            @Override
            public void afterTask(ManagedExecutor pool, Object task, @Nullable Throwable failure) {
                if (hasOpenTelemetry) {
                    OpenTelemetryTrace.clear();
                }
                if (mdc != null) {
                    mdc.clear();
                }
            }
        };
    }

    /** A task from a thread with an empty MDC needs no wrapper, since a worker's is empty between tasks. */
    private static final class Mdc {
        Runnable wrap(Runnable task) {
            Map<String, String> submitters = current();
            return submitters.isEmpty() ? task : new InMdc(task, submitters);
        }

        private static final class InMdc implements Runnable, Traced {
            private final Runnable task;
            private final Map<String, String> submitters;

            InMdc(Runnable task, Map<String, String> submitters) {
                this.task = task;
                this.submitters = submitters;
            }

            @Override
            public @Nullable String traceId() {
                return Logs.traceIdIn(submitters::get);
            }

            @Override
            public void run() {
                Map<String, String> own = current();
                MDC.setContextMap(submitters);
                try {
                    task.run();
                } finally {
                    if (own.isEmpty()) {
                        MDC.clear(); // An empty map would be copied each time that it is read.
                    } else {
                        MDC.setContextMap(own);
                    }
                }
            }
        }

        void clear() {
            if (!current().isEmpty()) {
                MDC.clear();
            }
        }

        private static Map<String, String> current() {
            Map<String, String> copy = MDC.getCopyOfContextMap();
            return copy != null ? copy : Map.of();
        }
    }
}
