package dev.executors.boot.autoconfigure;

import dev.executors.InvalidSettingsException;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.Problem;
import dev.executors.boot.internal.Spelling;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Merges one pool's keys over the defaults. A key of its own that can have no effect is refused; one that comes from the
 * defaults is left unused.
 */
final class PoolBinder {
    private final ConfigSection section;
    private final ValueReader reader;
    private final ListableBeanFactory beanFactory;
    private final Map<String, ConfigEntry> entries;
    private final Map<Setting, Object> values = new EnumMap<>(Setting.class);
    private final Map<BeanSetting, String> beans = new EnumMap<>(BeanSetting.class);

    PoolBinder(
            ConfigSection section,
            Map<String, ConfigEntry> defaults,
            ValueReader reader,
            ListableBeanFactory beanFactory) {
        this.section = section;
        this.reader = reader;
        this.beanFactory = beanFactory;
        entries = new LinkedHashMap<>(defaults);
        entries.putAll(section.entries);
    }

    /** The declaration, which is only as good as the reader's list of problems is empty. */
    PoolDeclaration bind() {
        for (Setting setting : Setting.values()) {
            readSetting(setting);
        }
        for (BeanSetting bean : BeanSetting.values()) {
            readBean(bean);
        }
        Optional<PoolSettings> settings = merge();
        Integer sizeLimit = sizeLimit(settings.map(PoolSettings::maxSize).orElse(1));
        PoolSettings valid = settings.orElseGet(() -> PoolSettings.builder().build());
        return new PoolDeclaration(section.name, section.path(), section.scheduler, valid, sizeLimit, beans);
    }

    private void readSetting(Setting setting) {
        if (section.scheduler ? setting.appliesToSchedulers() : setting.appliesToPools()) {
            reader.read(entries.get(setting.key()), parser -> parser.asValueOf(setting))
                    .ifPresent(value -> values.put(setting, value));
        } else if (isOwn(setting.key())) {
            refuse(
                    setting.key(),
                    null,
                    "does not apply to a " + (section.scheduler ? "scheduler" : "pool"),
                    "Remove it.");
        }
    }

    private void readBean(BeanSetting bean) {
        String name = reader.read(entries.get(bean.key()), String.class)
                .map(String::strip)
                .orElse(null);
        if (name == null || (section.scheduler && bean == BeanSetting.REJECTION_HANDLER && !isOwn(bean.key()))) {
            return;
        }
        if (name.equals(BeanSetting.NONE)) {
            beans.put(bean, name);
            return;
        }
        checkBean(bean, name);
        List<Setting> rivals = values.keySet().stream().filter(bean::replaces).toList();
        if (!isOwn(bean.key()) && rivals.stream().anyMatch(setting -> isOwn(setting.key()))) {
            return;
        }
        beans.put(bean, name);
        for (Setting rival : rivals) {
            Object value = values.remove(rival);
            if (isOwn(rival.key()) == isOwn(bean.key()) && value != null && !value.equals(rival.defaultValue())) {
                refuse(
                        rival.key(),
                        Setting.format(value),
                        "has no effect beside " + bean.key() + " " + name,
                        "Use one or the other.");
            }
        }
    }

    private void checkBean(BeanSetting bean, String name) {
        boolean exists = beanFactory.containsBean(name);
        Class<?> type = exists ? beanFactory.getType(name, false) : null;
        if (exists && (type == null || bean.type.isAssignableFrom(type))) {
            return;
        }
        List<String> fitting = List.of(beanFactory.getBeanNamesForType(bean.type, true, false));
        String fix = Spelling.nearest(name, fitting)
                .map(nearest -> "Did you mean " + nearest + "?")
                .orElse("Name a bean of type " + bean.type.getName()
                        + (fitting.isEmpty() ? "." : ": " + String.join(", ", fitting) + "."));
        ConfigEntry entry = entries.get(bean.key());
        if (entry != null) {
            reader.problems().add(entry.problem(name, type == null ? "names no bean" : "is a " + type.getName(), fix));
        }
    }

    private Optional<PoolSettings> merge() {
        PoolSettings.Builder builder = PoolSettings.builder();
        values.forEach((setting, value) -> {
            if (isStated(setting)) {
                builder.set(setting, value);
            } else {
                builder.inherit(setting, value);
            }
        });
        try {
            return Optional.of(builder.build());
        } catch (InvalidSettingsException e) {
            // With one of these unread, the sizes would be blamed for a mixture that nobody wrote.
            boolean shapeUnread =
                    List.of(Setting.QUEUE_TYPE, Setting.GROWTH).stream().anyMatch(this::isUnread);
            e.faults().stream()
                    .filter(fault -> !(shapeUnread && fault.setting() == Setting.MAX_SIZE))
                    .filter(fault -> values.containsKey(fault.setting()) || !isUnread(fault.setting()))
                    .forEach(fault -> refuse(fault.setting().key(), fault.value(), fault.problem(), fault.fix()));
            return Optional.empty();
        }
    }

    private boolean isUnread(Setting setting) {
        return entries.containsKey(setting.key()) && !values.containsKey(setting);
    }

    /** A profile cannot remove a key of the base file, so what the profile makes pointless counts as inherited. */
    private boolean isStated(Setting setting) {
        Setting decisive = setting == Setting.QUEUE_CAPACITY ? Setting.QUEUE_TYPE : Setting.THREADS;
        ConfigEntry own = section.entries.get(setting.key());
        ConfigEntry decider = section.entries.get(decisive.key());
        return own != null && (decider == null || own.rank() <= decider.rank());
    }

    private @Nullable Integer sizeLimit(int maxSize) {
        Integer limit = reader.read(entries.get(ConfigSection.SIZE_LIMIT), Integer.class)
                .orElse(null);
        if (limit != null && limit < 1) {
            refuse(ConfigSection.SIZE_LIMIT, limit.toString(), "is too small", "Use 1 or more.");
        } else if (limit != null && limit < maxSize && isOwn(ConfigSection.SIZE_LIMIT)) {
            refuse(
                    ConfigSection.SIZE_LIMIT,
                    limit.toString(),
                    "is below max-size " + maxSize,
                    "Raise it, or lower max-size.");
        }
        return limit;
    }

    private boolean isOwn(String key) {
        return section.entries.containsKey(key);
    }

    private void refuse(String key, @Nullable String value, String cause, String fix) {
        ConfigEntry entry = entries.get(key);
        reader.problems()
                .add(
                        entry == null
                                ? Problem.of(section.path() + "." + key, value, cause, fix)
                                : entry.problem(value, isOwn(key) ? cause : cause + " in " + section.path(), fix));
    }
}
