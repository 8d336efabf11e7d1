package dev.executors.boot.autoconfigure;

import dev.executors.boot.internal.beans.AbsentPools;
import dev.executors.boot.internal.config.ConfigurationLoader;
import dev.executors.boot.internal.config.Switch;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;

/** Names the declared pools that a starter that is switched off does not make. Spring's own errors would not say why. */
final class SwitchedOffNotice implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final Log log = LogFactory.getLog(SwitchedOffNotice.class);

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (Switch.STARTER.isOff(context.getEnvironment())) {
            context.addBeanFactoryPostProcessor(beans -> notice(context.getEnvironment(), beans));
        }
    }

    private static void notice(ConfigurableEnvironment environment, ConfigurableListableBeanFactory factory) {
        List<String> pools = ConfigurationLoader.declaredNames(environment, factory);
        if (!pools.isEmpty()) {
            log.warn(("%s is false, so the declared pools %s do not exist. Code that asks for one fails."
                            + " @TaskKey and @TaskPriority do nothing, so calls with one key may overlap"
                            + " and lose their order. To keep the pools and leave existing pools alone, set %s to false instead.")
                    .formatted(Switch.STARTER.key(), pools, Switch.ADOPTION.key()));
            if (factory instanceof DefaultListableBeanFactory beans) {
                beans.setAutowireCandidateResolver(new AbsentPools(pools, beans));
            }
        }
    }
}
