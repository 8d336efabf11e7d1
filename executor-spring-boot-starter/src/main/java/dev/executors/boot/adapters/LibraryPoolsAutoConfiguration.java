package dev.executors.boot.adapters;

import dev.executors.boot.adapters.internal.grpc.GrpcCalls;
import dev.executors.boot.adapters.internal.reactor.BoundedElastic;
import dev.executors.boot.adapters.internal.reactor.EventLoops;
import dev.executors.boot.internal.config.ConditionalOnSwitch;
import dev.executors.boot.internal.config.Switch;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.grpc.server.GlobalServerInterceptor;

/**
 * Adds Reactor Netty's event loops, Reactor's shared pool and a gRPC server to the registry. The beans are fallbacks, so that an
 * application that injects an adapter, filter or interceptor by its type gets its own.
 */
@AutoConfiguration(after = ExistingPoolsAutoConfiguration.class)
@ConditionalOnSwitch(Switch.ADOPTION)
@ConditionalOnBean(name = "executorsExistingPools")
public final class LibraryPoolsAutoConfiguration {

    private LibraryPoolsAutoConfiguration() {}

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
