package dev.executors.boot.autoconfigure;

import dev.executors.boot.internal.beans.AbsentPools;
import dev.executors.boot.internal.config.Switch;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** Names the declared pools that a starter that is switched off does not make. Spring's own errors would not say why. */
final class SwitchedOffNotice implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final Log log = LogFactory.getLog(SwitchedOffNotice.class);

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        Environment environment = context.getEnvironment();
        List<String> pools = Switch.STARTER.isOff(environment) ? declaredIn(environment) : List.of();
        if (!pools.isEmpty()) {
            log.warn(("%s is false, so the declared pools %s do not exist. Code that asks for one fails."
                            + " @TaskKey and @TaskPriority do nothing, so calls with one key may overlap"
                            + " and lose their order. To keep the pools and leave existing pools alone, set %s to false instead.")
                    .formatted(Switch.STARTER.key(), pools, Switch.ADOPTION.key()));
            context.addBeanFactoryPostProcessor(factory -> {
                if (factory instanceof DefaultListableBeanFactory beans) {
                    beans.setAutowireCandidateResolver(new AbsentPools(pools, beans));
                }
            });
        }
    }

    private static List<String> declaredIn(Environment environment) {
        List<ConfigurationPropertyName> groups = Stream.of("executors.pools", "executors.schedulers")
                .map(ConfigurationPropertyName::of)
                .toList();
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .flatMap(source ->
                        source instanceof IterableConfigurationPropertySource listed ? listed.stream() : Stream.empty())
                .filter(key -> groups.stream().anyMatch(group -> group.isAncestorOf(key)))
                .map(key -> key.getElement(2, ConfigurationPropertyName.Form.ORIGINAL))
                .distinct()
                .sorted()
                .toList();
    }
}
