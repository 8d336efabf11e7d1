package dev.executors.boot.actuate;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;

/** Adds the {@code executorconsole} endpoint to a web application that has Actuator and exposes it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnWebApplication
@ImportRuntimeHints(ConsoleConfiguration.Hints.class)
final class ConsoleConfiguration {

    private static ConsolePage page(
            ObjectProvider<PathMappedEndpoints> endpoints, Environment environment, EndpointAccessResolver access) {
        return new ConsolePage(endpoints::getObject, WriteAccess.isOpen(environment, access));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Servlet {
        @Bean
        @ConditionalOnAvailableEndpoint
        ServletConsole executorsConsole(
                ObjectProvider<PathMappedEndpoints> endpoints, Environment environment, EndpointAccessResolver access) {
            return new ServletConsole(page(endpoints, environment, access));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class Reactive {
        @Bean
        @ConditionalOnAvailableEndpoint
        ReactiveConsole executorsConsole(
                ObjectProvider<PathMappedEndpoints> endpoints, Environment environment, EndpointAccessResolver access) {
            return new ReactiveConsole(page(endpoints, environment, access));
        }
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern(ConsolePage.FOLDER + "*");
        }
    }
}
