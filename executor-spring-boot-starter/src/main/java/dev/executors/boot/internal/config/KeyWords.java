package dev.executors.boot.internal.config;

import dev.executors.boot.internal.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.Assert;

/**
 * A key under {@code executors}, or under a prefix like it, split into words.
 *
 * @param underSpring whether {@code spring} stands before the prefix
 * @param rest what follows the prefix, with its separator
 * @param words the parts of the rest, in lower case; there is at least one
 */
record KeyWords(ConfigEntry entry, boolean underSpring, String prefix, String rest, List<String> words) {
    /**
     * Splits any key into its first word and the rest. Before them may stand {@code spring}, or the byte order mark of a
     * properties file, which Spring reads as ISO-8859-1.
     */
    private static final Pattern KEY = Pattern.compile(
            "(?:\u00ef\u00bb\u00bf)?(?<spring>spring[._])?(?<prefix>[a-z]+)(?<rest>[._\\[].*)",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    static boolean hasPrefixLikeOurs(String key) {
        Matcher parts = KEY.matcher(key);
        return parts.matches() && Spelling.isTypo(parts.group("prefix"), Keys.PREFIX);
    }

    static KeyWords of(ConfigEntry entry) {
        Matcher parts = KEY.matcher(entry.key());
        Assert.isTrue(parts.matches(), "The key has no prefix");
        String rest = parts.group("rest");
        String text = rest.substring(1).replaceFirst("]$", "").toLowerCase(Locale.ROOT);
        String[] words = text.split(rest.startsWith("_") ? "_" : "]?\\.?\\[|]?\\.", -1);
        return new KeyWords(entry, parts.group("spring") != null, parts.group("prefix"), rest, List.of(words));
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
