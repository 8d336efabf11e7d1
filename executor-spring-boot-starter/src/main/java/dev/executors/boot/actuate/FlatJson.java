package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the body of a change, over HTTP and JMX alike. The parsers that Boot offers would each lose something in silence:
 * the first of two equal keys, text after the object, or the difference between {@code 1.000} and {@code 1}.
 */
final class FlatJson {
    static final int MAX_BYTES = 64 * 1024;
    static final Problem TOO_LONG = problem("it is longer than " + MAX_BYTES + " bytes");

    private static final String STRING = "\"((?:[^\"\\\\\\x00-\\x1f]|\\\\[\"\\\\/bfnrt]|\\\\u\\p{XDigit}{4})*+)\"";
    private static final String LITERAL = "(true|false|-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][+-]?\\d+)?)";

    // A byte order mark may come first. A field takes its comma only if another follows.
    private static final Pattern START = Pattern.compile("\\x{feff}?\\s*\\{\\s*");
    private static final Pattern FIELD =
            Pattern.compile(STRING + "\\s*:\\s*(?:" + STRING + "|" + LITERAL + "|null)\\s*(?:,\\s*(?=\")|(?=}))");
    private static final Pattern END = Pattern.compile("}\\s*");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(....)|(.))");

    private FlatJson() {}

    /** Gives each key with its value as it was written, or throws {@link RefusedSettingsException}. */
    static void read(String json, BiConsumer<String, @Nullable String> fields) {
        if (json.getBytes(UTF_8).length > MAX_BYTES) {
            throw new RefusedSettingsException(List.of(TOO_LONG));
        }
        if (json.contains("\ufffd")) { // what a decoder makes of a byte that it cannot read
            throw refusal("it is not in UTF-8");
        }
        Matcher next = START.matcher(json);
        if (!next.lookingAt()) {
            throw refusal("it does not begin with {");
        }
        int at = next.end();
        for (next.usePattern(FIELD); next.region(at, json.length()).lookingAt(); at = next.end()) {
            fields.accept(unescape(next.group(1)), next.group(2) != null ? unescape(next.group(2)) : next.group(3));
        }
        if (!next.usePattern(END).region(at, json.length()).lookingAt()) {
            throw refusal("at character " + (at + 1) + " it needs a key in double quotes, a colon, one plain value,"
                    + " and then } or a comma and the next key");
        }
        if (next.end() < json.length()) {
            throw refusal("there is text after the object");
        }
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) != null
                                ? Character.toString(Integer.parseInt(escape.group(1), 16))
                                : escape.group().replace("\\/", "/").translateEscapes()));
    }

    private static RefusedSettingsException refusal(String fault) {
        return new RefusedSettingsException(List.of(problem(fault)));
    }

    private static Problem problem(String fault) {
        return Problem.of(
                "body",
                null,
                "is not a flat JSON object: " + fault,
                "Send one like {\"coreSize\": 8, \"keepAlive\": \"30s\"}, as application/json.");
    }
}
