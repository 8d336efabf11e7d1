package dev.executors.boot.internal.beans;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Asks for the pools of a context's ancestors, before it makes its beans. It does nothing if they have none. */
final class ParentPools implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        context.addBeanFactoryPostProcessor(ParentPools::offerTo);
    }

    private static void offerTo(ConfigurableListableBeanFactory beans) {
        ChildContexts.upwardsFrom(beans).skip(1).forEach(ancestor -> {
            if (beans instanceof DefaultListableBeanFactory child
                    && ancestor instanceof SingletonBeanRegistry singletons
                    && singletons.getSingleton(ChildContexts.BEAN) instanceof ChildContexts pools) {
                pools.serve(child);
            }
        });
    }

    /** Actuator's context on a port of its own runs no initializers. */
    @ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
    static final class Management {
        @Bean
        static BeanFactoryPostProcessor executorsParentPools() {
            return ParentPools::offerTo;
        }
    }
}
