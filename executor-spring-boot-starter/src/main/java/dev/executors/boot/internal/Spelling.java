package dev.executors.boot.internal;

import dev.executors.Setting;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.core.Conventions;

/** Names as people spell them: {@code core-size}, {@code coreSize} and {@code CORE_SIZE} are one name.
 * It is public for the starter's other packages, and not for applications. */
public final class Spelling {
    private static final Pattern SEPARATORS = Pattern.compile("[-_.\\h]");
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    /** What the JDK, Spring and DynamicTp call our settings, where the nearest in letters is another one, or none. */
    private static final Map<String, String> SYNONYMS = Map.of(
            "queuesize", "queuecapacity",
            "poolsize", "coresize",
            "maximumpoolsize", "maxsize",
            "rejectedexecutionhandler", "rejectionpolicy",
            "rejectedhandlertype", "rejectionpolicy",
            "awaitterminationseconds", "shutdowntimeout");

    private Spelling() {}

    /** What all spellings of a name have in common. */
    public static String uniform(String name) {
        return SEPARATORS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** A setting's name in JSON, such as {@code coreSize}. */
    public static String camelCase(Setting setting) {
        return Conventions.attributeNameToPropertyName(setting.key());
    }

    /** The candidate that a mistyped word most likely means, if any is close. */
    public static Optional<String> nearest(String word, Collection<String> candidates) {
        String typed = SYNONYMS.getOrDefault(uniform(word), uniform(word));
        return candidates.stream()
                .filter(candidate -> isClose(typed, uniform(candidate)))
                .min(Comparator.comparingInt(candidate -> distance(typed, uniform(candidate))));
    }

    private static boolean isClose(String typed, String candidate) {
        int longer = Math.max(typed.length(), candidate.length());
        return distance(typed, candidate) <= Math.max(1, longer * 2 / 5)
                || (typed.length() >= 3 && (candidate.contains(typed) || typed.contains(candidate)));
    }

    /** The number of letters to add, drop, replace or swap with a neighbour to turn one word into the other. */
    public static int distance(String from, String to) {
        int[][] edits = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replace = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[from.length()][to.length()];
    }

    /** Keeps a user's text from starting a log line of its own. */
    public static String oneLine(String text) {
        return CONTROLS.matcher(text).replaceAll(" ");
    }
}
