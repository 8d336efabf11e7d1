package dev.executors.internal.scaling;

import java.math.BigDecimal;
import java.math.MathContext;

/** Formats numbers for the sentences that users read. */
final class Formats {
    private static final MathContext THREE_DIGITS = new MathContext(3);

    private Formats() {}

    static String number(double value) {
        return BigDecimal.valueOf(value)
                .round(THREE_DIGITS)
                .stripTrailingZeros()
                .toPlainString();
    }

    static String time(double seconds) {
        return seconds >= 0.9995 ? number(seconds) + " s" : number(seconds * 1000) + " ms";
    }

    static String percent(double share) {
        return number(Math.round(share * 1000) / 10.0) + "%";
    }

    static String processors(double cores) {
        return number(cores) + (cores == 1 ? " processor" : " processors");
    }

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
