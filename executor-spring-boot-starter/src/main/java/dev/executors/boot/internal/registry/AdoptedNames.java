package dev.executors.boot.internal.registry;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * How a key under {@code executors.adopted} names a pool. A name in brackets is exact. Any other is relaxed, so that a
 * variable can spell it.
 */
public final class AdoptedNames {
    private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{N}]+");
    private static final Pattern NOT_BETWEEN_DIGITS = Pattern.compile("(?<!\\p{N})-|-(?!\\p{N})");

    private AdoptedNames() {}

    public static String exact(String name) {
        return "[" + name + "]";
    }

    public static boolean isExact(String key) {
        return key.startsWith("[");
    }

    /** The letters and digits, in lower case. Numbers stay apart: {@code tenant-1-12} is not {@code tenant-11-2}. */
    public static String relaxed(String name) {
        String dashed = SEPARATORS.matcher(name).replaceAll("-");
        return NOT_BETWEEN_DIGITS.matcher(dashed).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Takes an exact or a relaxed key. */
    public static boolean reaches(String key, String pool) {
        return key.equals(isExact(key) ? exact(pool) : relaxed(pool));
    }
}
