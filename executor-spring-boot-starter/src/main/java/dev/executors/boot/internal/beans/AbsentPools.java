package dev.executors.boot.internal.beans;

import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.config.Switch;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.DependencyDescriptor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;

/** With the starter switched off, stops a bean that asks for a declared pool by its name and would get another executor. */
public final class AbsentPools extends ForwardingCandidateResolver {
    private final List<String> pools;
    private final BeanFactory beans;

    public AbsentPools(List<String> pools, DefaultListableBeanFactory beans) {
        super(beans.getAutowireCandidateResolver());
        this.pools = pools;
        this.beans = beans;
    }

    /** Spring asks this only of a bean of the right type, and a bean may have taken the pool's name. */
    @Override
    public boolean isAutowireCandidate(BeanDefinitionHolder holder, DependencyDescriptor descriptor) {
        String name = descriptor.getDependencyName();
        String pool = name == null || !PoolCandidateResolver.asksByName(descriptor, this)
                ? null
                : Spelling.match(name, pools).orElse(null);
        if (name != null && pool != null && !beans.containsBean(name) && !beans.containsBean(pool)) {
            throw new ExecutorWiringException(
                    "%s asks for the pool '%s', which does not exist while %s is false."
                            .formatted(
                                    descriptor.getMember().getDeclaringClass().getName(), pool, Switch.STARTER.key()),
                    "Set %s to false instead, or define an executor bean named '%s'."
                            .formatted(Switch.ADOPTION.key(), name));
        }
        return super.isAutowireCandidate(holder, descriptor);
    }
}
