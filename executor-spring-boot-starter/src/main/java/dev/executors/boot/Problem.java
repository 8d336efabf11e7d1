package dev.executors.boot;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One thing wrong with a configuration or a request.
 *
 * @param key the key, as its author would write it
 * @param value its value, if it has one
 * @param origin the file and line, or the variable, that it came from
 * @param cause what is wrong, to follow the key and the value: "is above max-size 4"
 * @param fix a sentence that says what to do, or nothing if the cause says it
 */
public record Problem(
        String key, @Nullable String value, @Nullable String origin, String cause, String fix) implements Serializable {

    /** A problem with no origin. */
    public static Problem of(String key, @Nullable Object value, String cause, String fix) {
        return new Problem(key, value == null ? null : value.toString(), null, cause, fix);
    }

    /** The whole problem, on one line. */
    public String message() {
        String subject = value == null || value.isEmpty() ? key : key + " " + value;
        return oneLine(subject + " " + cause + (origin == null ? "" : " (" + origin + ")") + ". " + fix)
                .strip();
    }

    /** Keeps a user's text from starting a log line of its own. */
    static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }
}
