package example.shop;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Requests that are held, each kind in its own way, until {@link #release}. The thread that creates it must call that. */
@RestController
public final class CheckoutController implements AutoCloseable {
    private final ServerSocket silentCarrier = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ReentrantLock priceList = new ReentrantLock();
    private final HikariDataSource connections = new HikariDataSource();
    private final Connection onlyConnection;
    private volatile boolean released;
    private int lookUps;

    public CheckoutController() throws IOException, SQLException {
        priceList.lock();
        connections.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
        connections.setMaximumPoolSize(1);
        connections.setConnectionTimeout(300_000);
        onlyConnection = connections.getConnection();
    }

    @GetMapping("/sleep")
    public void awaitApproval() throws InterruptedException {
        while (!released) {
            Thread.sleep(100);
        }
    }

    @GetMapping("/socket")
    public int askCarrier() {
        try (Socket socket = new Socket(silentCarrier.getInetAddress(), silentCarrier.getLocalPort())) {
            return socket.getInputStream().read();
        } catch (IOException closed) {
            return -1;
        }
    }

    @GetMapping("/lock")
    public int lookUpPrice() {
        priceList.lock();
        try {
            return ++lookUps;
        } finally {
            priceList.unlock();
        }
    }

    @GetMapping("/jdbc")
    public void reserveStock() throws SQLException {
        connections.getConnection().close();
    }

    public void release() throws IOException, SQLException {
        if (!released) {
            released = true;
            silentCarrier.close();
            priceList.unlock();
            onlyConnection.close();
        }
    }

    @Override
    public void close() throws IOException, SQLException {
        release();
        connections.close();
    }
}
