import type { Report } from '@plugproof/core';
import { reportDocument } from '../document/report.ts';
import type { RenderOptions } from '../options.ts';
import { renderPdf } from '../pdf/index.ts';

export const renderReportPdf = (report: Report, { verbose = false }: RenderOptions): Promise<Uint8Array> =>
  renderPdf(reportDocument(report, verbose));
