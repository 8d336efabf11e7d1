package dev.executors.boot.internal.config;

import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.SettingParser;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** The keys that turn the starter, or a part of it, off. They are read before any other, and from the environment alone. */
public enum Switch {
    STARTER(Keys.ENABLED),
    ADOPTION(Keys.ADOPTION_ENABLED);

    final String option;

    Switch(String option) {
        this.option = option;
    }

    public String key() {
        return Keys.path(option);
    }

    /** A value that is neither true nor false leaves it on, so that {@link ConfigurationLoader} can refuse that value. */
    public boolean isOff(Environment environment) {
        try {
            String text = Binder.get(environment).bind(key(), String.class).orElse(null);
            return text != null
                    && !new SettingParser(key(), text, problem -> {})
                            .as(Boolean.class)
                            .orElse(true);
        } catch (BindException unreadable) {
            return false;
        }
    }

    /** For a bean that depends on this switch. An ahead-of-time build settles the conditions, whatever the key says later. */
    public void requireOn(Environment environment) {
        if (isOff(environment)) {
            throw new ExecutorWiringException(
                    key() + " is false, but it was not when the application's beans were chosen.",
                    "If the application was built ahead of time, build it again with that value.");
        }
    }
}
