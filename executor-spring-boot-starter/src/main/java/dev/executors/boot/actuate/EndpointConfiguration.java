package dev.executors.boot.actuate;

import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.internal.incident.PoolDiagnosers;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.OperationFilter;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.jmx.JmxOperation;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebOperation;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** With Actuator on the class path, adds the {@code executors} endpoint and an audit event for each change. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ImportRuntimeHints(Descriptors.Hints.class)
final class EndpointConfiguration {

    @Bean
    @ConditionalOnAvailableEndpoint
    ExecutorsEndpoint executorsEndpoint(
            DefaultPoolRegistry registry,
            Environment environment,
            PoolDiagnosers diagnosers,
            PoolAdvisors advisors,
            ObjectProvider<PathMappedEndpoints> paths,
            ObjectProvider<PoolView> applicationViews) {
        List<PoolView> views = new ArrayList<>(applicationViews.orderedStream().toList());
        views.add(new HistoryView());
        views.add(new TimelineView());
        views.add(new TasksView());
        views.add(new DiagnosisView(diagnosers, registry));
        views.add(new IncidentsView(diagnosers, registry));
        views.add(new AdviceView(registry, advisors, () -> pathIn(paths)));
        return new ExecutorsEndpoint(registry, diagnosers, views, PoolsHealth.stalledAfter(Binder.get(environment)));
    }

    private static String pathIn(ObjectProvider<PathMappedEndpoints> paths) {
        return Optional.ofNullable(paths.getIfAvailable())
                .map(endpoints -> endpoints.getPath(EndpointId.of("executors")))
                .orElse("/actuator/executors");
    }

    @Bean
    @ConditionalOnMissingBean(type = "dev.executors.boot.actuate.ReactiveWebExtension")
    @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
    ExecutorsWebExtension executorsWebExtension(ExecutorsEndpoint endpoint) {
        return new ExecutorsWebExtension(endpoint);
    }

    @Bean
    @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.JMX)
    ExecutorsEndpoint.Jmx executorsJmxExtension(ExecutorsEndpoint endpoint) {
        return endpoint.new Jmx();
    }

    @Bean
    @ConditionalOnAvailableEndpoint(endpoint = ExecutorsEndpoint.class, exposure = EndpointExposure.WEB)
    OperationInvokerAdvisor executorsRequestAdvisor() {
        return ExecutorsWebExtension.requestAdvisor();
    }

    @Bean
    OperationFilter<WebOperation> executorsWebWriteFilter(Environment environment) {
        return WriteAccess.filter(environment);
    }

    @Bean
    OperationFilter<JmxOperation> executorsJmxWriteFilter(Environment environment) {
        return WriteAccess.filter(environment);
    }

    @Bean
    ChangeAuditor executorsChangeAuditor(ApplicationEventPublisher publisher) {
        return new ChangeAuditor(publisher);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(MappedInterceptor.class)
    @ConditionalOnAvailableEndpoint(endpoint = ExecutorsEndpoint.class, exposure = EndpointExposure.WEB)
    static class Mvc {
        @Bean
        MappedInterceptor executorsRequestInterceptor() {
            return new MappedInterceptor(null, new RawRequest.Mvc());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnAvailableEndpoint(endpoint = ExecutorsEndpoint.class, exposure = EndpointExposure.WEB)
    static class WebFlux {
        @Bean
        ReactiveWebExtension executorsReactiveExtension(ExecutorsEndpoint endpoint) {
            return new ReactiveWebExtension(endpoint);
        }

        @Bean
        RawRequest.WebFlux executorsRequestFilter() {
            return new RawRequest.WebFlux();
        }
    }
}
