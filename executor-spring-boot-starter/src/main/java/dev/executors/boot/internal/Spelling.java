package dev.executors.boot.internal;

import dev.executors.Setting;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.core.Conventions;

/** Names as people spell them: {@code core-size}, {@code coreSize} and {@code CORE_SIZE} are one name. */
public final class Spelling {
    private static final Pattern SEPARATORS = Pattern.compile("[-_.\\h]");

    /** What the JDK, Spring and DynamicTp call our settings. Edit distance alone would not find these. */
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

    /** The same for the name of an adopted pool, which may have characters that no variable can. */
    public static String lettersAndDigits(String name) {
        return name.replaceAll("[^\\p{L}\\p{N}]", "").toLowerCase(Locale.ROOT);
    }

    /** Whether each of two names has a separator where the other has no word's start, as {@code ab-c} and {@code a-bc} do. */
    public static boolean haveOtherWords(String one, String other) {
        return splitsAWord(one, other) && splitsAWord(other, one);
    }

    private static boolean splitsAWord(String name, String other) {
        String inWords = other.replaceAll("(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})", "-");
        return !wordEnds(inWords).containsAll(wordEnds(name));
    }

    /** For each word, the number of letters and digits up to its end. */
    private static Set<Integer> wordEnds(String name) {
        Set<Integer> ends = new HashSet<>(Set.of(0));
        int length = 0;
        for (String word : name.split("[^\\p{L}\\p{N}]", -1)) {
            length += word.length();
            ends.add(length);
        }
        return ends;
    }

    /** A setting's name in JSON, such as {@code coreSize}. */
    public static String camelCase(Setting setting) {
        return Conventions.attributeNameToPropertyName(setting.key());
    }

    /** The candidate that the word is a spelling of. */
    public static Optional<String> match(String word, Collection<String> candidates) {
        String typed = uniform(word);
        return candidates.stream()
                .filter(candidate -> uniform(candidate).equals(typed))
                .findFirst();
    }

    /** Whether at most two edits, or one for a short name, turn the word into the name. */
    public static boolean isTypo(String word, String name) {
        String meant = uniform(name);
        return isWithin(meant.length() > 5 ? 2 : 1, uniform(word), meant);
    }

    /** The candidate that a mistyped word most likely means, if any is close. */
    public static Optional<String> nearest(String word, Collection<String> candidates) {
        String typed = SYNONYMS.getOrDefault(uniform(word), uniform(word));
        return candidates.stream()
                .filter(candidate -> isClose(typed, uniform(candidate)))
                .min(Comparator.comparingInt(candidate -> distance(typed, uniform(candidate))));
    }

    /** A sentence that names the nearest candidate, or else all of them. */
    public static String fixAmong(String word, Collection<String> candidates) {
        return nearest(word, candidates)
                .map(nearest -> "Did you mean " + nearest + "?")
                .orElse("Use any of " + String.join(", ", candidates) + ".");
    }

    private static boolean isClose(String typed, String candidate) {
        int longer = Math.max(typed.length(), candidate.length());
        return isWithin(Math.max(1, longer * 2 / 5), typed, candidate)
                || (typed.length() >= 3 && (candidate.contains(typed) || typed.contains(candidate)));
    }

    private static boolean isWithin(int edits, String from, String to) {
        return Math.abs(from.length() - to.length()) <= edits && distance(from, to) <= edits;
    }

    /** The number of letters to add, drop, replace or swap with a neighbour to turn one word into the other. */
    private static int distance(String from, String to) {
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
}
