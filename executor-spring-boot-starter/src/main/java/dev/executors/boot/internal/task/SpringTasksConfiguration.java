package dev.executors.boot.internal.task;

import dev.executors.boot.PoolRegistry;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Joins the declared pools to {@code @Async}, {@code @Scheduled} and MVC's asynchronous requests. */
@Configuration(proxyBeanMethods = false)
public final class SpringTasksConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "executorsAsyncNameCheck", search = SearchStrategy.CURRENT)
    AsyncNameCheck executorsAsyncNameCheck(ConfigurableListableBeanFactory beans) {
        return new AsyncNameCheck(beans);
    }

    @Bean
    static AsyncAdvisors executorsAsyncAdvisors(ConfigurableListableBeanFactory beans) {
        return new AsyncAdvisors(beans);
    }

    /** Declared after the advisors, since it checks what they did to a bean. */
    @Bean
    @ConditionalOnMissingBean(name = "executorsTaskOrderCheck", search = SearchStrategy.CURRENT)
    static TaskOrderCheck executorsTaskOrderCheck(ConfigurableListableBeanFactory beans) {
        return new TaskOrderCheck(beans);
    }

    @Bean(ScheduledRouting.BEAN)
    ScheduledRouting executorsScheduledRouting(ConfigurableListableBeanFactory beans) {
        return new ScheduledRouting(beans);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebMvcConfigurer.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Mvc {
        @Bean
        MvcCallables executorsMvcCallables(PoolRegistry registry) {
            return new MvcCallables(new CaughtFailures(registry));
        }
    }
}
