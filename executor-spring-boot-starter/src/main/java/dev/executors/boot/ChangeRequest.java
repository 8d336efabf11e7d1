package dev.executors.boot;

import dev.executors.Setting;
import dev.executors.boot.internal.SettingParser;
import dev.executors.boot.internal.Spelling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operator's request, read from its flat fields. What could not be read is left out, and is in {@link #problems}. */
final class ChangeRequest {
    static final int MOST_FIELDS = 40;
    static final int LONGEST_FIELD = 100;
    static final int LONGEST_REASON = 500;
    static final Duration LONGEST_REVERT = Duration.ofDays(7);

    private static final List<String> OPTIONS = List.of("dryRun", "revision", "revertAfter", "reason");
    private static final List<String> FIXED_AT_START =
            List.of("sizelimit", "threadfactory", "rejectionhandler", "taskdecorator");

    final Map<Setting, Object> values = new EnumMap<>(Setting.class);
    final List<Problem> problems = new ArrayList<>();
    boolean dryRun;
    boolean sizeUnread;

    @Nullable
    Long revision;

    @Nullable
    Duration revertAfter;

    @Nullable
    String reason;

    ChangeRequest(Map<String, ? extends @Nullable Object> fields) {
        if (fields.size() > MOST_FIELDS) {
            refuse("request", null, "has " + fields.size() + " fields", "Send at most " + MOST_FIELDS + ".");
            return;
        }
        Map<String, List<Field>> byName = new LinkedHashMap<>();
        fields.forEach((key, value) -> {
            // A list holds the values of a key that came more than once.
            List<?> given = value instanceof List<?> list && list.size() > 1 ? list : Collections.singletonList(value);
            if (given.stream().allMatch(each -> withinLimits(key, each))) {
                List<Field> repeats = byName.computeIfAbsent(Spelling.uniform(key), name -> new ArrayList<>());
                given.forEach(each -> repeats.add(new Field(key, each)));
            }
        });
        byName.values().forEach(this::readIfAgreed);
    }

    private record Field(String key, @Nullable Object value) {
        String text() {
            return value == null || value.toString().isEmpty() ? "empty" : value.toString();
        }

        boolean agreesWith(Field other) {
            return Objects.toString(value, "").equals(Objects.toString(other.value, ""));
        }
    }

    private void readIfAgreed(List<Field> repeats) {
        Field first = repeats.get(0);
        repeats.stream()
                .filter(field -> !field.agreesWith(first))
                .findFirst()
                .ifPresentOrElse(other -> refuseAmbiguity(first, other), () -> read(first.key, first.value));
    }

    private void refuseAmbiguity(Field first, Field other) {
        String repeat = first.key.equals(other.key) ? "is given twice" : "repeats " + first.key;
        refuse(
                other.key,
                null,
                "is ambiguous: it " + repeat + ", as " + first.text() + " and as " + other.text(),
                "Send it once, in the body or in the query.");
        sizeUnread |= SettingParser.settingNamed(first.key)
                .filter(Overrides.SIZES::contains)
                .isPresent();
    }

    private boolean withinLimits(String key, @Nullable Object value) {
        if (key.length() > LONGEST_FIELD) {
            refuse(key.substring(0, 20) + "...", null, "is too long for a key", atMost(LONGEST_FIELD));
            return false;
        }
        int limit = Spelling.uniform(key).equals("reason") ? LONGEST_REASON : LONGEST_FIELD;
        if (value != null && value.toString().length() > limit) {
            refuse(key, null, "has " + value.toString().length() + " characters", atMost(limit));
            return false;
        }
        return true;
    }

    private static String atMost(int characters) {
        return "Use at most " + characters + " characters.";
    }

    private void read(String key, @Nullable Object value) {
        // A script that computes a size sends 8.0. Longer fractions stay refused: 1.000 may mean a thousand.
        Object whole = value instanceof String text && text.matches("\\d+\\.0") ? text.replace(".0", "") : value;
        SettingParser parser = new SettingParser(key, whole, problems::add);
        switch (Spelling.uniform(key)) {
            case "dryrun" -> dryRun = parser.as(Boolean.class).orElse(true);
            case "revision" ->
                revision = parser.as(Integer.class).map(Long::valueOf).orElse(null);
            case "reason" -> reason = value == null || value.toString().isBlank() ? null : value.toString();
            case "revertafter" -> parser.as(Duration.class).ifPresent(delay -> readRevertAfter(key, delay));
            default ->
                SettingParser.settingNamed(key)
                        .ifPresentOrElse(setting -> readSetting(setting, parser), () -> refuseKey(key));
        }
    }

    private void readRevertAfter(String key, Duration delay) {
        if (delay.isNegative() || delay.isZero() || delay.compareTo(LONGEST_REVERT) > 0) {
            String fix = "Use a duration above 0 and up to " + Setting.format(LONGEST_REVERT) + ".";
            refuse(key, Setting.format(delay), "is out of range", fix);
        } else {
            revertAfter = delay;
        }
    }

    private void readSetting(Setting setting, SettingParser parser) {
        Optional<?> value = parser.asValueOf(setting);
        value.ifPresent(read -> values.put(setting, read));
        sizeUnread |= value.isEmpty() && Overrides.SIZES.contains(setting);
    }

    private void refuseKey(String key) {
        if (FIXED_AT_START.contains(Spelling.uniform(key))) {
            refuse(key, null, "cannot be set while the pool runs", "Change it in the configuration and restart.");
            return;
        }
        List<String> known = Stream.concat(
                        Arrays.stream(Setting.values()).filter(Setting::live).map(Spelling::camelCase),
                        OPTIONS.stream())
                .toList();
        String fix = Spelling.nearest(key, known)
                .map(nearest -> "Did you mean " + nearest + "?")
                .orElse("Use any of " + String.join(", ", known) + ".");
        refuse(key, null, "is not a known key", fix);
    }

    void refuse(String key, @Nullable Object value, String cause, String fix) {
        problems.add(Problem.of(key, value, cause, fix));
    }

    /** Adds a problem that is worded for YAML, with the settings' names as JSON has them. */
    void refuseInJson(Problem problem) {
        refuse(inJson(problem.key()), problem.value(), inJson(problem.cause()), inJson(problem.fix()));
    }

    private static String inJson(String text) {
        String translated = text;
        for (Setting setting : Setting.values()) {
            translated = translated.replace(setting.key(), Spelling.camelCase(setting));
        }
        return translated;
    }

    void throwIfRefused() {
        if (!problems.isEmpty()) {
            throw new RefusedSettingsException(problems);
        }
    }
}
