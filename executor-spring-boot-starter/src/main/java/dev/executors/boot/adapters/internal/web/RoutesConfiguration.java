package dev.executors.boot.adapters.internal.web;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Hooks {@link Routes} into Spring MVC. No bean of it is injected into the application's. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(MappedInterceptor.class)
public final class RoutesConfiguration {

    private RoutesConfiguration() {}

    @Bean(Routes.BEAN)
    static Routes executorsRoutes(ListableBeanFactory beans) {
        return new Routes(() -> RouteInterceptor.actuatorPatterns(beans));
    }

    @Bean(autowireCandidate = false)
    static FilterRegistrationBean<Filter> executorsRequestFilter(Routes routes) {
        Filter filter = (request, response, chain) -> NotedRequest.filter(routes, request, response, chain);
        FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>(filter);
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
        registration.setDispatcherTypes(DispatcherType.REQUEST);
        return registration;
    }

    /**
     * Every handler mapping finds a bean of this type, however MVC is configured, and runs it before the interceptors that it was
     * given. So a request that is turned away opens no entity manager.
     */
    @Bean(autowireCandidate = false)
    static MappedInterceptor executorsRouteInterceptor() {
        return new MappedInterceptor(null, new RouteInterceptor());
    }
}
