package dev.executors.boot.internal.config;

import dev.executors.InvalidSettingsException;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.Problem;
import dev.executors.boot.internal.Spelling;
import dev.executors.boot.internal.registry.SettingKey;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Merges one pool's values over the defaults. A key of the pool that can have no effect is refused. If such a key comes
 * from the defaults, it is left unused.
 */
final class PoolBinder {
    private final PoolName pool;
    private final ConfigBinder binder;
    private final Problems problems;
    private final ListableBeanFactory beanFactory;
    private final Map<String, ConfigEntry> own;
    private final Map<String, ConfigEntry> entries;
    private final Map<Setting, Object> values = new EnumMap<>(Setting.class);
    private final Map<BeanSetting, String> beans = new EnumMap<>(BeanSetting.class);

    PoolBinder(PoolName pool, Map<String, ConfigEntry> defaults, ConfigBinder binder, ListableBeanFactory beanFactory) {
        this.pool = pool;
        this.binder = binder;
        this.problems = binder.problems;
        this.beanFactory = beanFactory;
        own = binder.keys.first(pool.path(), Keys.SETTINGS);
        entries = new HashMap<>(defaults);
        entries.putAll(own);
    }

    /** The result is valid only if no problem was reported. */
    PoolDeclaration bind() {
        for (Setting setting : Setting.values()) {
            bindSetting(setting);
        }
        for (BeanSetting bean : BeanSetting.values()) {
            bindBean(bean);
        }
        PoolSettings settings = merge();
        return new PoolDeclaration(pool.name(), pool.scheduler(), settings, sizeLimit(settings), beans);
    }

    private void bindSetting(Setting setting) {
        if (pool.scheduler() ? setting.appliesToSchedulers() : setting.appliesToPools()) {
            binder.parse(entries.get(setting.key()), SettingKey.of(setting))
                    .ifPresent(value -> values.put(setting, value));
        } else if (own.containsKey(setting.key())) {
            String kind = pool.scheduler() ? "scheduler" : "pool";
            problems.badKey(own.get(setting.key()), "does not apply to a " + kind, "Remove it.");
        }
    }

    private void bindBean(BeanSetting bean) {
        ConfigEntry entry = entries.get(bean.key());
        String name = binder.parse(entry, String.class).orElse(null);
        boolean inherited = !own.containsKey(bean.key());
        if (entry == null || name == null || (inherited && pool.scheduler() && bean == BeanSetting.REJECTION_HANDLER)) {
            return;
        }
        if (name.equals(BeanSetting.NONE)) {
            beans.put(bean, name);
            return;
        }
        checkBean(entry, name, bean.type);
        List<Setting> replaced = values.keySet().stream().filter(bean::replaces).toList();
        if (inherited && replaced.stream().anyMatch(setting -> own.containsKey(setting.key()))) {
            return; // the pool's own settings win over a bean from the defaults
        }
        beans.put(bean, name);
        for (Setting setting : replaced) {
            boolean sameLayer = own.containsKey(setting.key()) != inherited;
            if (!Objects.equals(values.remove(setting), setting.defaultValue()) && sameLayer) {
                refuse(
                        setting.key(),
                        "has no effect beside " + bean.key() + " " + problems.show(entry),
                        "Use one or the other.");
            }
        }
    }

    private void checkBean(ConfigEntry entry, String name, Class<?> required) {
        boolean exists = beanFactory.containsBean(name);
        Class<?> type = exists ? beanFactory.getType(name, false) : null;
        if (exists && (type == null || required.isAssignableFrom(type))) {
            return;
        }
        List<String> fitting = List.of(beanFactory.getBeanNamesForType(required, true, false));
        String fix = Spelling.nearest(name, fitting)
                .map(nearest -> "Did you mean " + nearest + "?")
                .orElse("Name a bean of type " + required.getName()
                        + (fitting.isEmpty() ? "." : ": " + String.join(", ", fitting) + "."));
        problems.badValue(entry, type == null ? "names no bean" : "is a " + type.getName(), fix);
    }

    private PoolSettings merge() {
        PoolSettings.Builder builder = PoolSettings.builder();
        values.forEach((setting, value) -> SettingKey.of(setting).put(builder, value, isStated(setting)));
        Map<SettingKey, List<ConfigEntry>> tasks = binder.keys.live(pool.path());
        tasks.keySet().removeIf(key -> key.task() == null);
        tasks.forEach((key, found) -> {
            if (pool.scheduler() && key.setting() == Setting.QUEUE_TIMEOUT) {
                problems.badKey(found.get(0), "does not apply to a scheduler", "Remove it.");
            } else {
                binder.parse(found.get(0), key).ifPresent(value -> key.put(builder, value, true));
            }
        });
        try {
            return builder.build();
        } catch (InvalidSettingsException e) {
            for (var fault : e.faults()) {
                List<ConfigEntry> ofTask = tasks.get(new SettingKey(fault.task(), fault.setting()));
                if (ofTask != null) {
                    problems.badValue(ofTask.get(0), fault.problem(), fault.fix());
                } else if (!followsFromUnparsedValue(fault.setting())) {
                    refuse(fault.setting().key(), fault.problem(), fault.fix());
                }
            }
            return PoolSettings.single();
        }
    }

    /** A profile cannot remove a key of the base file. So a key that a profile makes useless counts as inherited. */
    private boolean isStated(Setting setting) {
        Setting deciding = setting == Setting.QUEUE_CAPACITY ? Setting.QUEUE_TYPE : Setting.THREADS;
        ConfigEntry entry = own.get(setting.key());
        ConfigEntry decider = own.get(deciding.key());
        return entry != null && (decider == null || entry.rank() <= decider.rank());
    }

    /** The core checked a default in place of each value that could not be parsed. A fault of that default is not real. */
    private boolean followsFromUnparsedValue(Setting faulty) {
        return isUnparsed(faulty)
                || (faulty == Setting.MAX_SIZE && (isUnparsed(Setting.QUEUE_TYPE) || isUnparsed(Setting.GROWTH)));
    }

    private boolean isUnparsed(Setting setting) {
        return entries.containsKey(setting.key()) && !values.containsKey(setting);
    }

    private @Nullable Integer sizeLimit(PoolSettings settings) {
        Integer limit =
                binder.parse(entries.get(Keys.SIZE_LIMIT), Integer.class).orElse(null);
        if (limit != null && limit < 1) {
            refuse(Keys.SIZE_LIMIT, "is too small", "Use 1 or more.");
        } else if (limit != null && limit < settings.maxSize() && own.containsKey(Keys.SIZE_LIMIT)) {
            refuse(Keys.SIZE_LIMIT, "is below max-size " + settings.maxSize(), "Raise it, or lower max-size.");
        }
        return limit;
    }

    private void refuse(String key, String cause, String fix) {
        Map<String, ConfigEntry> entriesByValue = new HashMap<>();
        values.forEach(
                (setting, value) -> entriesByValue.putIfAbsent(Setting.format(value), entries.get(setting.key())));
        String shownCause = problems.showValuesIn(cause, entriesByValue);
        String shownFix = problems.showValuesIn(fix, entriesByValue);
        ConfigEntry entry = entries.get(key);
        if (entry == null) {
            problems.add(Problem.of(pool.path() + "." + key, null, shownCause, shownFix));
        } else {
            problems.badValue(entry, own.containsKey(key) ? shownCause : shownCause + " in " + pool.path(), shownFix);
        }
    }
}
