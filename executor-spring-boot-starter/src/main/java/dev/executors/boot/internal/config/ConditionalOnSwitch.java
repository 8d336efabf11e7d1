package dev.executors.boot.internal.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.EnumSet;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Every auto-configuration of the starter has this. Boot's own condition on a property would take {@code nope} for one of
 * the two values, in silence.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Conditional(ConditionalOnSwitch.IsOn.class)
public @interface ConditionalOnSwitch {

    /** The switch that must be on, besides the starter's. */
    Switch value() default Switch.STARTER;

    final class IsOn extends SpringBootCondition {
        @Override
        public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Switch own =
                    metadata.getAnnotations().get(ConditionalOnSwitch.class).getEnum("value", Switch.class);
            for (Switch each : EnumSet.of(Switch.STARTER, own)) {
                if (each.isOff(context.getEnvironment())) {
                    return ConditionOutcome.noMatch(each.key() + " is false");
                }
            }
            return ConditionOutcome.match(own.key() + " is not false");
        }
    }
}
