package dev.executors.boot.adapters;

import dev.executors.boot.adapters.internal.grpc.GrpcCalls;
import dev.executors.boot.adapters.internal.reactor.BoundedElastic;
import dev.executors.boot.adapters.internal.reactor.EventLoops;
import dev.executors.boot.adapters.internal.web.RoutesConfiguration;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.beans.PoolBeanRegistrar;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.config.Switch;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.grpc.server.GlobalServerInterceptor;

/**
 * Adds the application's executor beans, its web server, Reactor's pools and a gRPC server to the registry. The libraries' beans
 * are fallbacks, so that an application that injects an adapter, filter or interceptor by its type gets its own.
 */
@AutoConfiguration(after = ExecutorsAutoConfiguration.class)
@ConditionalOnSwitch(Switch.ADOPTION)
@ConditionalOnBean(name = PoolBeanRegistrar.REGISTRY)
@Import(RoutesConfiguration.class)
public final class ExistingPoolsAutoConfiguration {

    private ExistingPoolsAutoConfiguration() {}

    @Bean
    static ExistingPools executorsExistingPools(ConfigurableApplicationContext context) {
        Switch.ADOPTION.requireOn(context.getEnvironment());
        return new ExistingPools(context);
    }

    @Bean
    static ScheduledRuns executorsScheduledRuns() {
        return new ScheduledRuns();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "reactor.core.scheduler.Schedulers")
    static final class Reactor {
        @Bean
        @Fallback
        static BoundedElastic executorsBoundedElastic() {
            return new BoundedElastic();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "reactor.netty.http.server.HttpServer")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static final class Netty {
        @Bean
        @Fallback
        static EventLoops executorsEventLoops(ApplicationContext context) {
            return new EventLoops(context);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"io.grpc.ServerInterceptor", "org.springframework.grpc.server.GlobalServerInterceptor"})
    static final class Grpc {
        @Bean
        @Fallback
        @GlobalServerInterceptor
        static GrpcCalls executorsGrpcCalls(ApplicationContext context) {
            return new GrpcCalls(context);
        }
    }
}
