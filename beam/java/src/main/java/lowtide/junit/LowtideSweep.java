package lowtide.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Sweeps this JUnit 5 or 6 test, or each test of this class, in place of running it once. The
 * nearest annotation counts.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(LowtideExtension.class)
public @interface LowtideSweep {
  /** The system property {@code lowtide.seeds} overrides it. */
  int seeds() default SweepOptions.DEFAULT_SEEDS;

  /** Drain each run at a moment drawn from its seed. */
  boolean drain() default false;

  /** A warning fails the test. */
  boolean strict() default false;

  /** Send connectors to stand-ins, and reach only loopback. */
  boolean offline() default false;

  /** Each as {@code NAME=FILE}, with the file's path from the project's folder. */
  String[] feeds() default {};
}
