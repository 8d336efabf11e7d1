package dev.executors.boot.internal.task;

import dev.executors.boot.TaskKey;
import dev.executors.boot.TaskPriority;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.scheduling.support.DelegatingErrorHandlingRunnable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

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
        ReflectionHints reflection = hints.reflection()
                .registerType(TaskKey.class, MemberCategory.INVOKE_DECLARED_METHODS)
                .registerType(TaskPriority.class, MemberCategory.INVOKE_DECLARED_METHODS)
                .registerField(AsyncRouting.ADVISOR)
                .registerMethod(AsyncRouting.QUALIFIER, ExecutableMode.INVOKE)
                .registerMethod(AsyncRouting.EXECUTOR, ExecutableMode.INVOKE);
        // Spring has the reactive task's class in any application, but its fields need this optional library.
        boolean reactive = ClassUtils.isPresent("org.reactivestreams.Publisher", classes);
        for (String wrapper : WRAPPERS) {
            if (ClassUtils.isPresent(wrapper, classes) && (reactive || !wrapper.equals(TaskNames.REACTIVE_JOB))) {
                ReflectionUtils.doWithLocalFields(
                        ClassUtils.resolveClassName(wrapper, classes), reflection::registerField);
            }
        }
    }
}
