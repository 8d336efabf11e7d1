package dev.executors.boot.actuate;

import dev.executors.boot.PoolRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.OperationFilter;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.jmx.JmxOperation;
import org.springframework.boot.actuate.endpoint.web.WebOperation;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** With Actuator on the class path, adds the {@code executors} endpoint and an audit event for each change. */
@AutoConfiguration(afterName = "dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration")
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(PoolRegistry.class)
public final class ExecutorsEndpointAutoConfiguration {

    ExecutorsEndpointAutoConfiguration() {}

    @Bean
    @ConditionalOnAvailableEndpoint
    ExecutorsEndpoint executorsEndpoint(PoolRegistry registry, ObjectProvider<PoolView> views) {
        return new ExecutorsEndpoint(registry, views.orderedStream().toList());
    }

    @Bean
    @ConditionalOnAvailableEndpoint(exposure = EndpointExposure.WEB)
    ExecutorsWebExtension executorsWebExtension(ExecutorsEndpoint endpoint) {
        return new ExecutorsWebExtension(endpoint);
    }

    @Bean
    @ConditionalOnBean(ExecutorsWebExtension.class)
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
    @ConditionalOnClass(HandlerExceptionResolver.class)
    @ConditionalOnAvailableEndpoint(endpoint = ExecutorsEndpoint.class, exposure = EndpointExposure.WEB)
    static class Mvc {
        @Bean
        UnreadableBody.Mvc executorsUnreadableBodyResolver() {
            return new UnreadableBody.Mvc();
        }

        @Bean
        RepeatedKeys.Mvc executorsRepeatedKeysAdvice() {
            return new RepeatedKeys.Mvc();
        }

        @Bean
        WholeBody.Mvc executorsWholeBodyAdvice() {
            return new WholeBody.Mvc();
        }

        @Bean
        MappedInterceptor executorsDeleteInterceptor() {
            return new MappedInterceptor(null, new DeleteWithBody.Mvc());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnAvailableEndpoint(endpoint = ExecutorsEndpoint.class, exposure = EndpointExposure.WEB)
    static class WebFlux {
        @Bean
        UnreadableBody.WebFlux executorsUnreadableBodyHandler() {
            return new UnreadableBody.WebFlux();
        }

        @Bean
        RepeatedKeys.WebFlux executorsRepeatedKeysFilter() {
            return new RepeatedKeys.WebFlux();
        }

        @Bean
        WholeBody.WebFlux executorsWholeBodyFilter() {
            return new WholeBody.WebFlux();
        }

        @Bean
        DeleteWithBody.WebFlux executorsDeleteFilter() {
            return new DeleteWithBody.WebFlux();
        }
    }
}
