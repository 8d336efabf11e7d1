package dev.executors.boot.internal.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;

import dev.executors.boot.TaskKey;
import dev.executors.boot.TaskPriority;
import dev.executors.boot.internal.ReflectionHints;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.AbstractAdvisingBeanPostProcessor;
import org.springframework.aop.interceptor.AsyncExecutionAspectSupport;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.factory.aot.AotServices;

class TaskHintsTest {

    @Test
    void theyCoverWhatIsReadByReflection() throws ClassNotFoundException {
        RuntimeHints hints = new RuntimeHints();
        AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
                .filter(ReflectionHints.class::isInstance)
                .forEach(ours -> ours.registerHints(hints, getClass().getClassLoader()));

        assertThat(hints)
                .matches(reflection().onType(TaskKey.class))
                .matches(reflection().onType(TaskPriority.class));
        assertThat(hints.reflection()
                        .getTypeHint(AsyncExecutionAspectSupport.class)
                        .methods())
                .extracting("name")
                .containsExactlyInAnyOrder("getExecutorQualifier", "determineAsyncExecutor");
        assertThat(hints.reflection()
                        .getTypeHint(AbstractAdvisingBeanPostProcessor.class)
                        .fields())
                .extracting("name")
                .contains("advisor");
        Class<?> wrapper = Class.forName("org.springframework.scheduling.config.Task$OutcomeTrackingRunnable");
        assertThat(hints.reflection().getTypeHint(TypeReference.of(wrapper)).fields())
                .extracting("name")
                .contains("runnable");
    }
}
