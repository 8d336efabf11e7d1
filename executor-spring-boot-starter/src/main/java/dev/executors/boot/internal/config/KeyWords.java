package dev.executors.boot.internal.config;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A key under {@code executors}, or under a prefix like it, split into words.
 *
 * @param underSpring whether {@code spring} stands before the prefix
 * @param rest what follows the prefix, with its separator
 * @param words the parts of the rest, in lower case; there is at least one
 */
record KeyWords(ConfigEntry entry, boolean underSpring, String prefix, String rest, List<String> words) {
    private static final Pattern BETWEEN_ELEMENTS = Pattern.compile("]?\\.?\\[|]?\\.");

    static KeyWords of(ConfigEntry entry, boolean underSpring, String prefix, String rest) {
        String text = rest.substring(1).replaceFirst("]$", "").toLowerCase(Locale.ROOT);
        String[] words = rest.startsWith("_") ? text.split("_", -1) : BETWEEN_ELEMENTS.split(text, -1);
        return new KeyWords(entry, underSpring, prefix, rest, List.of(words));
    }

    boolean hasOurPrefix() {
        return !underSpring && prefix.equalsIgnoreCase(Keys.PREFIX);
    }

    boolean isVariable() {
        return rest.startsWith("_");
    }

    boolean isEmpty() {
        return entry.text().isEmpty();
    }

    String word(int index) {
        return words.get(index);
    }

    String from(int start) {
        return between(start, words.size());
    }

    String upTo(int end) {
        return between(0, end);
    }

    String between(int start, int end) {
        return String.join("-", words.subList(start, end));
    }
}
