package dev.executors.boot.internal.task;

import dev.executors.boot.TaskKey;
import dev.executors.boot.TaskPriority;
import dev.executors.boot.internal.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.scheduling.support.DelegatingErrorHandlingRunnable;

/** What names, keys and priorities read by reflection. Spring registers the {@code @Async} methods themselves. */
final class TaskHints implements RuntimeHintsRegistrar {
    private static final List<String> WRAPPERS = List.of(
            RepeatingJob.class.getName(),
            DelegatingErrorHandlingRunnable.class.getName(),
            TaskNames.REACTIVE_JOB,
            "org.springframework.scheduling.config.Task$OutcomeTrackingRunnable",
            "org.springframework.security.concurrent.DelegatingSecurityContextCallable",
            "org.springframework.security.concurrent.DelegatingSecurityContextRunnable");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classes) {
        hints.reflection()
                .registerType(TaskKey.class, MemberCategory.INVOKE_DECLARED_METHODS)
                .registerType(TaskPriority.class, MemberCategory.INVOKE_DECLARED_METHODS)
                .registerField(AsyncRouting.ADVISOR)
                .registerMethod(AsyncRouting.QUALIFIER, ExecutableMode.INVOKE)
                .registerMethod(AsyncRouting.EXECUTOR, ExecutableMode.INVOKE);
        Fields.registerHints(hints, WRAPPERS, classes);
    }
}
