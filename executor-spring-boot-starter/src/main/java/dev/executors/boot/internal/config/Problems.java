package dev.executors.boot.internal.config;

import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collects the faults of one configuration. A value reaches a message only through the {@link ValueDisplay}. */
final class Problems {

    private final Set<Problem> problems = new LinkedHashSet<>();
    private final ValueDisplay display;

    Problems(ValueDisplay display) {
        this.display = display;
    }

    void add(Problem problem) {
        problems.add(problem);
    }

    void badKey(ConfigEntry entry, String cause, String fix) {
        add(new Problem(entry.key(), null, entry.toString(), cause, fix));
    }

    void badValue(ConfigEntry entry, String cause, String fix) {
        add(new Problem(entry.key(), show(entry), entry.toString(), cause, fix));
    }

    /** For an entry that should only head a section. */
    void requireNoValue(ConfigEntry entry, String fix) {
        if (!entry.hasNoValue()) {
            boolean looksRight = entry.text().contains("\u00a0");
            badValue(
                    entry,
                    "has a value in place of settings",
                    looksRight ? "Replace its no-break space with an ordinary one." : fix);
        }
    }

    String show(ConfigEntry entry) {
        return entry.text().isBlank() ? "" : display.show(entry);
    }

    /** Rewrites a message of the core, which quotes values as in "above max-size 4" and "Raise max-size to 9". */
    String showValuesIn(String message, Map<String, ConfigEntry> entriesByValue) {
        Pattern quoted = Pattern.compile("\\b((?:" + String.join("|", Keys.SETTINGS) + ") (?:to (?=\\d))?)([\\w-]+)");
        return quoted.matcher(message).replaceAll(match -> {
            ConfigEntry entry = entriesByValue.get(match.group(2));
            return Matcher.quoteReplacement(entry == null ? match.group() : match.group(1) + show(entry));
        });
    }

    void throwIfAny() {
        if (!problems.isEmpty()) {
            throw new RefusedSettingsException(List.copyOf(problems));
        }
    }
}
