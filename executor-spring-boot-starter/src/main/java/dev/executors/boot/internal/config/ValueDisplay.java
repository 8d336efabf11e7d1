package dev.executors.boot.internal.config;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.Sanitizer;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Decides how a message shows a configured value, which may be a secret. A placeholder is never shown resolved. */
@FunctionalInterface
interface ValueDisplay {
    ValueDisplay HIDDEN = entry -> "******";

    /** For a failed start. Boot's own report of a bad property shows its value in the same way. */
    ValueDisplay AS_WRITTEN = entry -> entry.text().strip();

    String show(ConfigEntry entry);

    /** For a reload, whose faults the endpoint serves. It hides every value that {@code /actuator/env} may hide. */
    static ValueDisplay likeEnvEndpoint(Environment environment, BeanFactory beans) {
        String showValues = Binder.get(environment)
                .bind("management.endpoint.env.show-values", String.class)
                .orElse("never");
        boolean hasActuator = ClassUtils.isPresent(
                "org.springframework.boot.actuate.endpoint.Sanitizer", ValueDisplay.class.getClassLoader());
        return hasActuator && "always".equalsIgnoreCase(showValues) ? new Sanitized(beans) : HIDDEN;
    }

    /** Applies the application's {@code SanitizingFunction} beans. */
    final class Sanitized implements ValueDisplay {
        private final Sanitizer sanitizer;

        private Sanitized(BeanFactory beans) {
            sanitizer = new Sanitizer(beans.getBeanProvider(SanitizingFunction.class)
                    .orderedStream()
                    .toList());
        }

        @Override
        public String show(ConfigEntry entry) {
            var data = new SanitizableData(entry.source(), entry.key(), AS_WRITTEN.show(entry));
            return String.valueOf(sanitizer.sanitize(data, true));
        }
    }
}
