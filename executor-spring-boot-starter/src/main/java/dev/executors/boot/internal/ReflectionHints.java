package dev.executors.boot.internal;

import dev.executors.boot.TaskKey;
import dev.executors.boot.TaskPriority;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Keeps in a native image what the starter reaches by reflection. Only an ahead-of-time build loads this class. */
public final class ReflectionHints implements RuntimeHintsRegistrar {
    private static final String SPRING = "org.springframework.";

    /** The usual pools, listener containers, and wrappers of executors and tasks. Their superclasses count too. */
    private static final List<String> WITH_FIELDS = List.of(
            SPRING + "amqp.rabbit.listener.DirectMessageListenerContainer",
            SPRING + "amqp.rabbit.listener.SimpleMessageListenerContainer",
            SPRING + "amqp.rabbit.listener.adapter.DelegatingInvocableHandler",
            SPRING + "amqp.rabbit.listener.adapter.HandlerAdapter",
            SPRING + "amqp.rabbit.listener.adapter.MessagingMessageListenerAdapter",
            SPRING + "aop.interceptor.AsyncExecutionAspectSupport",
            SPRING + "core.task.support.CompositeTaskDecorator",
            SPRING + "core.task.support.ExecutorServiceAdapter",
            SPRING + "core.task.support.TaskExecutorAdapter",
            SPRING + "jms.connection.CachingConnectionFactory",
            SPRING + "jms.connection.DelegatingConnectionFactory",
            SPRING + "jms.connection.TransactionAwareConnectionFactoryProxy",
            SPRING + "jms.connection.UserCredentialsConnectionFactoryAdapter",
            SPRING + "jms.listener.DefaultMessageListenerContainer",
            SPRING + "jms.listener.DefaultMessageListenerContainer$AsyncMessageListenerInvoker",
            SPRING + "jms.listener.adapter.MessagingMessageListenerAdapter",
            SPRING + "kafka.listener.ConcurrentMessageListenerContainer",
            SPRING + "kafka.listener.KafkaMessageListenerContainer",
            SPRING + "kafka.listener.KafkaMessageListenerContainer$ListenerConsumer",
            SPRING + "kafka.listener.adapter.DelegatingInvocableHandler",
            SPRING + "kafka.listener.adapter.HandlerAdapter",
            SPRING + "kafka.listener.adapter.MessagingMessageListenerAdapter",
            SPRING + "scheduling.annotation.AsyncAnnotationBeanPostProcessor",
            SPRING + "scheduling.annotation.ScheduledAnnotationReactiveSupport$SubscribingRunnable",
            SPRING + "scheduling.concurrent.ConcurrentTaskScheduler",
            SPRING + "scheduling.concurrent.SimpleAsyncTaskScheduler",
            SPRING + "scheduling.concurrent.ThreadPoolTaskExecutor",
            SPRING + "scheduling.concurrent.ThreadPoolTaskScheduler",
            SPRING + "scheduling.config.Task$OutcomeTrackingRunnable",
            SPRING + "scheduling.support.DelegatingErrorHandlingRunnable",
            SPRING + "security.concurrent.DelegatingSecurityContextCallable",
            SPRING + "security.concurrent.DelegatingSecurityContextExecutor",
            SPRING + "security.concurrent.DelegatingSecurityContextRunnable",
            SPRING + "security.scheduling.DelegatingSecurityContextTaskScheduler",
            SPRING + "util.ConcurrencyThrottleSupport",
            SPRING + "util.function.SingletonSupplier",
            "com.google.common.util.concurrent.MoreExecutors$ScheduledListeningDecorator",
            "dev.executors.boot.adapters.JettyAdapter",
            "dev.executors.boot.internal.beans.PrimaryScheduler",
            "dev.executors.boot.internal.task.RepeatingJob",
            "dev.executors.boot.internal.task.ScheduledRouting$Router",
            "io.micrometer.context.ContextExecutorService",
            "io.micrometer.core.instrument.internal.TimedExecutor",
            "io.micrometer.core.instrument.internal.TimedScheduledExecutorService",
            "org.apache.kafka.clients.consumer.KafkaConsumer",
            "org.apache.kafka.clients.consumer.internals.AsyncKafkaConsumer",
            "org.apache.kafka.clients.consumer.internals.ClassicKafkaConsumer",
            "org.messaginghub.pooled.jms.JmsPoolConnectionFactory");

    /** The classes that have one of the {@link #METHODS}. Boot's are in other packages in Boot 3 than in Boot 4. */
    private static final List<String> WITH_METHODS = List.of(
            SPRING + "aop.interceptor.AsyncExecutionAspectSupport",
            SPRING + "boot.jetty.JettyWebServer",
            SPRING + "boot.tomcat.TomcatWebServer",
            SPRING + "boot.web.embedded.jetty.JettyWebServer",
            SPRING + "boot.web.embedded.tomcat.TomcatWebServer",
            SPRING + "boot.web.reactive.context.ReactiveWebServerApplicationContext",
            SPRING + "boot.web.server.reactive.context.ReactiveWebServerApplicationContext",
            SPRING + "boot.web.server.servlet.context.ServletWebServerApplicationContext",
            SPRING + "boot.web.servlet.context.ServletWebServerApplicationContext",
            SPRING + "jms.listener.DefaultMessageListenerContainer",
            "org.eclipse.jetty.server.Server");

    private static final Set<String> METHODS = Set.of(
            "determineAsyncExecutor",
            "getExecutorQualifier",
            "getServer",
            "getThreadPool",
            "getTomcat",
            "getWebServer",
            "scheduleNewInvoker");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader classes) {
        var reflection = hints.reflection();
        reflection.registerType(TaskKey.class, MemberCategory.INVOKE_DECLARED_METHODS);
        reflection.registerType(TaskPriority.class, MemberCategory.INVOKE_DECLARED_METHODS);
        forEach(
                WITH_FIELDS,
                classes,
                type -> ReflectionUtils.doWithFields(
                        type, reflection::registerField, field -> !Fields.isOfTheJdk(field)));
        forEach(
                WITH_METHODS,
                classes,
                type -> ReflectionUtils.doWithMethods(
                        type,
                        method -> reflection.registerMethod(method, ExecutableMode.INVOKE),
                        method -> METHODS.contains(method.getName())));
    }

    private static void forEach(List<String> names, @Nullable ClassLoader classes, Consumer<Class<?>> action) {
        for (String name : names) {
            try {
                action.accept(ClassUtils.forName(name, classes));
            } catch (ClassNotFoundException | LinkageError | IllegalStateException ignored) {
                // An optional library is not there, so its members cannot be reached at run time either.
            }
        }
    }
}
