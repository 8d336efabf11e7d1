package dev.executors.boot.autoconfigure;

import dev.executors.boot.internal.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds the place of one environment variable in the tree. An underscore may stand for a dot or for a dash, so the
 * declared names and the known settings decide where a pool's name ends.
 */
final class ConfigVariable {
    private static final int NAME_START = 2;

    private final ConfigEntry entry;
    private final ConfigTree tree;
    private final List<String> words;

    ConfigVariable(ConfigEntry entry, ConfigTree tree) {
        this.entry = entry;
        this.tree = tree;
        this.words = List.of(entry.key().toLowerCase(Locale.ROOT).split("_", -1));
    }

    /** A variable that serves a placeholder in a file may have any name. */
    void add(boolean usedAsPlaceholder) {
        Optional<String> option = ConfigSection.keyNamed(wordsFrom(1), ConfigTree.OPTIONS);
        if (option.isPresent()) {
            tree.put(tree.options, option.get(), entry);
        } else if (!usedAsPlaceholder) {
            switch (words.get(1)) {
                case "defaults" -> tree.addSetting(tree.defaults, wordsFrom(2), entry);
                case "pools", "schedulers" -> addToPool(words.get(1));
                default -> refuseIfSlip();
            }
        }
    }

    /** Most other variables are not ours: Kubernetes sets some for a service that is named {@code executors}. */
    private void refuseIfSlip() {
        boolean endsInSetting = IntStream.range(2, words.size()).anyMatch(this::isSettingFrom);
        ConfigTree.BRANCHES.stream()
                .filter(branch -> endsInSetting && isSlipFor(words.get(1), branch))
                .findFirst()
                .or(() -> ConfigTree.OPTIONS.stream()
                        .filter(option -> isSlipFor(wordsFrom(1), option))
                        .findFirst())
                .or(this::keyWithItsBranch)
                .ifPresent(known -> tree.refuse(entry, "is not a known key", "Did you mean " + variable(known) + "?"));
    }

    /** The key that is meant by a declared pool's name and a setting, with no branch before them. */
    private Optional<String> keyWithItsBranch() {
        return IntStream.range(2, words.size())
                .filter(this::isSettingFrom)
                .boxed()
                .flatMap(end -> tree.section(String.join("-", words.subList(1, end))).stream()
                        .map(section -> section.path().substring("executors.".length()) + "." + wordsFrom(end)))
                .findFirst();
    }

    private void addToPool(String branch) {
        int end = nameEnd();
        String name = nameUpTo(end);
        String key = wordsFrom(end);
        Optional<String> declared = tree.section(name).map(section -> section.name);
        Optional<String> similar = tree.sections().stream()
                .filter(section -> section.firstEntry.key().contains(".") && isSlipFor(name, section.name))
                .map(section -> section.name)
                .findFirst();
        if (declared.isEmpty() && !key.isEmpty() && similar.isPresent()) {
            String fix = "Did you mean %s? To declare a new pool, also set %s to an empty value."
                    .formatted(similar.get(), variable(branch + "." + name));
            tree.refuse(entry, "names no declared pool", fix);
        } else if (key.isEmpty() && !entry.text().isEmpty()) {
            String fix = "Name it like " + variable(branch + ".name.core-size") + ".";
            tree.refuse(entry, "does not end in a pool's name and a known setting", fix);
        } else {
            tree.addToSection(branch.equals("schedulers"), declared.orElse(name), key, entry);
        }
    }

    private int nameEnd() {
        int beforeSetting = 0;
        int afterDeclared = 0;
        for (int end = words.size(); end > NAME_START; end--) {
            boolean declared = tree.section(nameUpTo(end)).isPresent();
            if (declared && isSettingFrom(end)) {
                return end;
            }
            beforeSetting = isSettingFrom(end) ? end : beforeSetting;
            afterDeclared = declared ? Math.max(end, afterDeclared) : afterDeclared;
        }
        if (beforeSetting > 0) {
            return beforeSetting;
        }
        return afterDeclared > 0 && !entry.text().isEmpty() ? afterDeclared : words.size();
    }

    private boolean isSettingFrom(int word) {
        return ConfigSection.keyNamed(wordsFrom(word), ConfigSection.KEYS).isPresent();
    }

    private String nameUpTo(int end) {
        return String.join("-", words.subList(NAME_START, end));
    }

    private String wordsFrom(int word) {
        return String.join("-", words.subList(word, words.size()));
    }

    private static boolean isSlipFor(String typed, String known) {
        String meant = Spelling.uniform(known);
        return Spelling.distance(Spelling.uniform(typed), meant) <= (meant.length() > 5 ? 2 : 1);
    }

    private static String variable(String key) {
        return ("executors." + key).replace("-", "").replace('.', '_').toUpperCase(Locale.ROOT);
    }
}
