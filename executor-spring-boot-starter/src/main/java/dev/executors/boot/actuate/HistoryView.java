package dev.executors.boot.actuate;

import dev.executors.boot.RegisteredPool;
import dev.executors.boot.actuate.Descriptors.ChangeDescriptor;
import java.util.List;
import java.util.Map;

/** The {@code history} view: a pool's latest changes, newest first. */
final class HistoryView implements PoolView {

    record HistoryDescriptor(List<ChangeDescriptor> history) {}

    @Override
    public String name() {
        return "history";
    }

    @Override
    public Map<String, Object> read(RegisteredPool pool, Map<String, Object> parameters) {
        return PlainValues.of(new HistoryDescriptor(
                pool.history().stream().map(ChangeDescriptor::of).toList()));
    }
}
