import ij.ImagePlus;
import ij.io.Opener;
import ij.measure.Calibration;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.BufferedOutputStream;
import java.io.PrintWriter;

/** For each TIFF named, writes what ImageJ sees: NAME.txt has the axes and the scale, and NAME.raw the pixels. */
public class ReadWithImageJ {
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            ImagePlus image = new Opener().openImage(name);
            if (image == null) continue;
            Calibration scale = image.getCalibration();
            try (PrintWriter text = new PrintWriter(name + ".txt", "UTF-8")) {
                Object[] fields = {
                    image.getNFrames(), image.getNSlices(), image.getNChannels(),
                    scale.pixelWidth, scale.pixelHeight, scale.pixelDepth, scale.frameInterval,
                    scale.getXUnit(), scale.getYUnit(), scale.getZUnit(), scale.getTimeUnit(),
                };
                for (Object field : fields) text.println(field);
            }
            try (DataOutputStream raw = new DataOutputStream(
                    new BufferedOutputStream(new FileOutputStream(name + ".raw")))) {
                for (int plane = 1; plane <= image.getStackSize(); plane++) {
                    ij.process.ImageProcessor pixels = image.getStack().getProcessor(plane);
                    for (int channel = 0; channel < pixels.getNChannels(); channel++) {
                        for (float value : (float[]) pixels.toFloat(channel, null).getPixels()) {
                            raw.writeFloat(scale.isSigned16Bit() ? value - 32768 : value);
                        }
                    }
                }
            }
        }
    }
}
