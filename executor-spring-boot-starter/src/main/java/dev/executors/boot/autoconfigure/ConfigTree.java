package dev.executors.boot.autoconfigure;

import dev.executors.boot.Problem;
import dev.executors.boot.internal.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/**
 * Sorts the keys under {@code executors} into sections, and reports each one that belongs nowhere.
 *
 * <p>Spring's binder is of no use for this step. It makes a second pool of {@code EXECUTORS_POOLS_ORDEREVENTS_CORESIZE}
 * beside {@code order-events}, ignores mistyped variables, and stops at the first fault.
 */
final class ConfigTree {
    static final String PRIMARY_POOL = "primary-pool";
    static final String PRIMARY_SCHEDULER = "primary-scheduler";
    static final String SAME_THREAD = "same-thread";
    static final String WATCH_FILE = "watch.file";
    static final String WATCH_INTERVAL = "watch.interval";
    static final List<String> OPTIONS =
            List.of(PRIMARY_POOL, PRIMARY_SCHEDULER, SAME_THREAD, WATCH_FILE, WATCH_INTERVAL);
    static final List<String> BRANCHES = List.of("defaults", "pools", "schedulers");

    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_-]{0,63}");
    private static final Pattern LIST_INDEX = Pattern.compile(".*\\[\\d+].*");

    /** Spring leaves it in the first key of a properties file, which it reads as ISO-8859-1. */
    private static final Pattern BYTE_ORDER_MARK = Pattern.compile("^\u00ef\u00bb\u00bf");

    final Map<String, ConfigEntry> options = new HashMap<>();
    final Map<String, ConfigEntry> defaults = new LinkedHashMap<>();
    private final Map<String, ConfigSection> sections = new LinkedHashMap<>();
    private final Collection<Problem> problems;

    ConfigTree(Iterable<PropertySource<?>> sources, Collection<Problem> problems) {
        this.problems = problems;
        List<ConfigEntry> properties = new ArrayList<>();
        List<ConfigEntry> variables = new ArrayList<>();
        int rank = 0;
        for (EnumerablePropertySource<?> source : flatten(sources)) {
            Set<String> keys = new LinkedHashSet<>(List.of(source.getPropertyNames()));
            YamlDocument.of(source).ifPresent(document -> keys.addAll(document.emptyMappings()));
            for (String key : keys) {
                String lower = BYTE_ORDER_MARK.matcher(key).replaceFirst("").toLowerCase(Locale.ROOT);
                if (lower.startsWith("executors.") || lower.startsWith("executors[")) {
                    properties.add(ConfigEntry.of(source, key, rank));
                } else if (lower.startsWith("executors_")) {
                    variables.add(ConfigEntry.of(source, key, rank));
                } else if (BRANCHES.stream().anyMatch(branch -> lower.startsWith("spring.executors." + branch + "."))) {
                    refuse(ConfigEntry.of(source, key, rank), "is under spring", "Move executors to the top level.");
                }
            }
            rank++;
        }
        // The base file comes first, so that its spelling of a pool's name is the one that counts.
        properties.sort(Comparator.comparingInt(ConfigEntry::rank).reversed());
        properties.forEach(this::addProperty);
        // EXECUTORS_POOLS_X= declares a pool, so it sorts before the variables that configure it.
        variables.sort(Comparator.comparing(ConfigEntry::key));
        for (ConfigEntry variable : variables) {
            new ConfigVariable(variable, this)
                    .add(properties.stream().anyMatch(entry -> entry.text().contains("${" + variable.key())));
        }
    }

    Collection<ConfigSection> sections() {
        return sections.values();
    }

    static List<EnumerablePropertySource<?>> flatten(Iterable<PropertySource<?>> sources) {
        List<EnumerablePropertySource<?>> flat = new ArrayList<>();
        for (PropertySource<?> source : sources) {
            if (source instanceof CompositePropertySource composite) {
                flat.addAll(flatten(composite.getPropertySources()));
            } else if (source instanceof EnumerablePropertySource<?> enumerable) {
                flat.add(enumerable);
            }
        }
        return flat;
    }

    Optional<ConfigSection> section(String name) {
        return Optional.ofNullable(sections.get(Spelling.uniform(name)));
    }

    private void addProperty(ConfigEntry entry) {
        String[] path = entry.key()
                .replace(".[", ".")
                .replace('[', '.')
                .replace("]", "")
                .split("\\.", -1);
        String branch = Spelling.uniform(path[1]);
        if (LIST_INDEX.matcher(entry.key()).matches()) {
            refuse(entry, "is in a list", "Remove the dash: write each pool as its name, a colon and its settings.");
        } else if (!BRANCHES.contains(branch)) {
            if (!(branch.equals("watch") && path.length == 2 && entry.text().isEmpty())) {
                addOption(join(path, 1, path.length), entry);
            }
        } else if (path.length == 2) {
            refuseValue(entry);
        } else if (branch.equals("defaults")) {
            addSetting(defaults, join(path, 2, path.length), entry);
        } else {
            addToSection(branch.equals("schedulers"), path[2], join(path, 3, path.length), entry);
        }
    }

    private void addOption(String key, ConfigEntry entry) {
        ConfigSection.keyNamed(key, OPTIONS).ifPresentOrElse(option -> put(options, option, entry), () -> {
            List<String> known =
                    Stream.of(BRANCHES, OPTIONS).flatMap(List::stream).toList();
            String fix = ConfigSection.keyNamed(key, ConfigSection.KEYS).isPresent()
                    ? "Put it under executors.defaults, or under a pool."
                    : Spelling.nearest(key, OPTIONS)
                            .filter(option -> !key.contains(".") || option.contains("."))
                            .or(() -> Spelling.nearest(key.split("\\.", -1)[0], known))
                            .map(nearest -> "Did you mean executors." + nearest + "?")
                            .orElse("Pools go under executors.pools. The other keys are " + String.join(", ", known)
                                    + ".");
            refuse(entry, "is not a known key", fix);
        });
    }

    void addToSection(boolean scheduler, String name, String key, ConfigEntry entry) {
        if (key.isEmpty()
                && ConfigSection.keyNamed(name, ConfigSection.KEYS).isPresent()
                && !entry.text().isEmpty()) {
            refuse(
                    entry,
                    "is in the place of a pool's name",
                    "Indent it under a name, or move it to executors.defaults.");
            return;
        }
        if (!NAME.matcher(name).matches()) {
            refuse(entry, "has the name '" + name + "'", "Use up to 64 letters, digits, dashes and underscores.");
            return;
        }
        ConfigSection section =
                sections.computeIfAbsent(Spelling.uniform(name), uniform -> new ConfigSection(name, scheduler, entry));
        if (section.scheduler != scheduler) {
            refuse(entry, "has the name of " + section.path(), "Rename one: pools and schedulers share their names.");
        } else if (!section.name.equals(name) && section.firstEntry.rank() == entry.rank()) {
            refuse(entry, "is another spelling of " + section.path(), "Spell both alike, or rename one.");
        } else if (key.isEmpty()) {
            refuseValue(entry);
        } else {
            addSetting(section.entries, key, entry);
        }
    }

    /** A key that opens a section may have no keys below it, but it has no value. */
    private void refuseValue(ConfigEntry entry) {
        if (!entry.text().isBlank() && !entry.text().equals("{}")) {
            String fix = entry.text().contains("\u00a0")
                    ? "Replace its no-break space with an ordinary one."
                    : "Put each setting on a line of its own below it, with a space after the colon: core-size: 4.";
            problems.add(entry.problem(entry.text(), "has a value in place of settings", fix));
        }
    }

    void addSetting(Map<String, ConfigEntry> entries, String key, ConfigEntry entry) {
        ConfigSection.keyNamed(key, ConfigSection.KEYS)
                .ifPresentOrElse(known -> put(entries, known, entry), () -> refuseSetting(key, entry));
    }

    private void refuseSetting(String key, ConfigEntry entry) {
        String last = key.substring(key.lastIndexOf('.') + 1);
        String fix = !last.equals(key)
                        && ConfigSection.keyNamed(last, ConfigSection.KEYS).isPresent()
                ? "Check the indentation; a pool's name has no dot in it."
                : Spelling.nearest(key, ConfigSection.KEYS)
                        .map(nearest -> "Did you mean " + nearest + "?")
                        .orElse("Use any of " + String.join(", ", ConfigSection.KEYS) + ".");
        refuse(entry, "is not a known setting", fix);
    }

    void put(Map<String, ConfigEntry> entries, String key, ConfigEntry entry) {
        ConfigEntry other = entries.get(key);
        if (other == null || entry.rank() < other.rank()) {
            entries.put(key, entry);
        } else if (entry.rank() == other.rank() && !entry.text().equals(other.text())) {
            problems.add(entry.problem(entry.text(), "contradicts " + other.key() + " " + other.text(), "Remove one."));
        }
    }

    private static String join(String[] words, int from, int to) {
        return String.join(".", Arrays.asList(words).subList(from, to));
    }

    void refuse(ConfigEntry entry, String cause, String fix) {
        problems.add(entry.problem(null, cause, fix));
    }
}
