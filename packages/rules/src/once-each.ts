/** For what several rules ask of the same target or observation. The answer is kept only as long as its subject is. */
export function onceEach<Subject extends object, Answer extends object>(
  compute: (subject: Subject) => Answer,
): (subject: Subject) => Answer {
  const known = new WeakMap<Subject, Answer>();
  return (subject) => {
    const answer = known.get(subject) ?? compute(subject);
    known.set(subject, answer);
    return answer;
  };
}
