package example.drill;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Stands for the service of somebody who follows the tutorial. */
@SpringBootApplication
public class OwnService {}
