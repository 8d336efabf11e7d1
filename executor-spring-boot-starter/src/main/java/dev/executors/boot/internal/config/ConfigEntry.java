package dev.executors.boot.internal.config;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ObjectUtils;

/**
 * One key and its value, as they were written.
 *
 * @param text the value, with any placeholders still in it
 * @param rank the position of the source; 0 takes precedence over all others
 */
record ConfigEntry(String key, String text, PropertySource<?> source, int rank) {

    static ConfigEntry of(String key, @Nullable Object value, PropertySource<?> source, int rank) {
        return new ConfigEntry(key, ObjectUtils.isEmpty(value) ? "" : String.valueOf(value), source, rank);
    }

    /** Whether it only heads a section. */
    boolean hasNoValue() {
        return text.isBlank() || text.equals("{}");
    }

    /** Names the entry, as in "the environment variable X". */
    String describe() {
        if (source instanceof SystemEnvironmentPropertySource) {
            return "the environment variable " + key;
        }
        return switch (source.getName()) {
            case CommandLinePropertySource.COMMAND_LINE_PROPERTY_SOURCE_NAME -> "the command-line argument --" + key;
            case StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME -> "the system property " + key;
            default -> key + " (" + this + ")";
        };
    }

    /** Says where the entry was written. It leaves out the value, which may be a secret. */
    @Override
    public String toString() {
        if (source instanceof SystemEnvironmentPropertySource) {
            return "environment variable";
        }
        Origin origin = OriginLookup.getOrigin(source, key);
        if (origin instanceof TextResourceOrigin file && file.getResource() != null && file.getLocation() != null) {
            return file.getResource().getDescription() + ", line "
                    + (file.getLocation().getLine() + 1);
        }
        return origin == null ? "property source " + source.getName() : origin.toString();
    }
}
